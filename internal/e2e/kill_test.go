package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// TestAKilledServerLosesNothing kills the server at 200 random points of tasks that write files. Each time the
// session must resume with a history that the model takes, and hold every edit that the model was told of.
func TestAKilledServerLosesNothing(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			killAndResume(t, rand.New(rand.NewPCG(seed, 0)), 10)
		})
	}
}

func killAndResume(t *testing.T, r *rand.Rand, kills int) {
	model, root, home, session := NewModel(""), t.TempDir(), t.TempDir(), ""
	defer model.Close()
	model.Reply = func(request Request) string {
		n := len(request.Messages)
		return fmt.Sprintf(`call write_file {"path": "a%d", "content": "x"} && write_file {"path": "b%d", "content": "y"}`, n, n)
	}
	for round := 0; ; round++ {
		editor, err := StartEditor(Serve(binary, root, home), Profile{Plugin: true, Settings: model.Settings(), OnEvent: func(json.RawMessage) {}})
		if err != nil {
			t.Fatal(err)
		}
		if session != "" {
			status, err := editor.Command("status", object{"session": session})
			requests := model.Requests()
			for _, m := range requests[len(requests)-1].Messages {
				if name, told := strings.CutPrefix(string(m.Content), "Created "); told && !strings.Contains(string(status), `"path":"`+strings.TrimSuffix(name, ".")+`"`) {
					t.Fatalf("round %d: %s is lost (%v)", round, name, err)
				}
			}
		}
		if round == kills {
			if err := editor.Close(); err != nil || len(model.Faults()) > 0 {
				t.Fatal(err, model.Faults())
			}
			return
		}
		goal := len(model.Requests()) + 1 + r.IntN(2)
		result, err := editor.Command("ask", object{"session": session, "prompt": "go on"})
		var status struct{ Session string }
		if json.Unmarshal(result, &status) != nil || !Eventually(func() bool { return len(model.Requests()) >= goal }) {
			t.Fatalf("round %d: the session did not go on: %v", round, err)
		}
		session = status.Session
		time.Sleep(time.Duration(r.IntN(5000)) * time.Microsecond)
		_ = editor.Process.Process.Kill()
		_ = editor.Close()
	}
}
