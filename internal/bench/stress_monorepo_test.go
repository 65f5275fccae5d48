//go:build stress

package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/e2e"
)

// writeMonorepo makes 50,000 Go files in 2,500 packages, each of which calls the one before.
func writeMonorepo(t *testing.T, root string) {
	folder := func(p int) string { return fmt.Sprintf("team%d/service%d/pkg%d", p/100, p/10, p) }
	writeUnder(t, root, "go.mod", "module mono\n")
	writeUnder(t, root, ".gitignore", "*.o\n*.log\nbuild/\nnode_modules/\n/dist\n")
	for p := range 2500 {
		for f := range 20 {
			earlier := (p + 2499) % 2500
			source := fmt.Sprintf("package pkg%d\n\nimport %q\n", p, "mono/"+folder(earlier))
			for n := range 5 {
				source += fmt.Sprintf("\n// Price%dx%dx%d adds the fee to an order.\nfunc Price%[1]dx%[2]dx%[3]d(order int) int {\n\tfee := %[3]d\n\treturn pkg%[4]d.Price%[4]dx%[2]dx%[3]d(order) + fee\n}\n", p, f, n, earlier)
			}
			writeUnder(t, root, fmt.Sprintf("%s/file%d.go", folder(p), f), source)
		}
	}
	if out, err := exec.Command("git", "init", root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// TestStressMonorepo checks the answers on a large tree, and logs what each takes.
func TestStressMonorepo(t *testing.T) {
	const file = "team0/service0/pkg1/file0.go"
	binary, root, home := build(t), t.TempDir(), t.TempDir()
	writeMonorepo(t, root)
	const command = `call run_command {"command": "grep -q fee.:=.40 ` + file + `"}` + "\nsay Done.\n"
	model := e2e.NewModel(`call edit_file {"path": "` + file + `", "old": "fee := 4", "new": "fee := 40"}` + "\nsay Done.\n" + command + command)
	defer model.Close()
	settings := model.Settings()
	settings["allow"], settings["language_servers"] = []string{"grep"}, object{"gopls": false}

	var r rig
	start := func() { r = startRig(t, e2e.Serve(binary, root, home), settings) }
	var status outcome
	task := func() {
		status = r.do("ask", object{"session": status.Session, "prompt": "Raise the fee.", "mode": "code", "uri": r.URI(file)})
		for status.State == "running" {
			status = r.decode(r.Settle(status.Session))
		}
		if status.State != "done" || len(status.Hunks) != 1 {
			t.Fatalf("got %+v", status)
		}
	}
	finds := func(command string, argument object, want string) func() {
		return func() {
			result, err := r.Command(command, argument)
			for err == e2e.ErrNoReply { // The first build may outlast the editor's patience.
				result, err = r.Command(command, argument)
			}
			if !strings.Contains(string(result), want) {
				t.Errorf("%s %v gave %.300s (%v)", command, argument, result, err)
			}
		}
	}
	callers := finds("query", object{"kind": "callers", "target": "Price77x3x1"}, "Price78x3x1")
	keystroke := func() {
		r.Type(file, e2e.Range{}, "\n")
		status = r.do("status", object{"session": status.Session})
	}

	t.Log("initialize", timed(start))
	r.Text(file)
	r.step("first task, while indexing", task)
	r.step("keystroke, while indexing", keystroke)
	r.step("rest of the first index", callers)
	r.step("callers", callers)
	r.step("search", finds("query", object{"kind": "search", "target": "Price77x3x1 fee"}, "pkg77/file3.go"))
	r.step("completing a path", finds("complete", object{"text": "pkg77/file"}, "pkg77/file3.go"))
	r.step("completing it further", finds("complete", object{"text": "pkg77/file3"}, "pkg77/file3.go"))
	r.step("completing a name", finds("complete", object{"text": "Price77x3x"}, "Price77x3x1"))
	r.step("task with the first command", task)
	r.step("task with a second command", task)
	if len(status.Checks) != 2 || status.Checks[1].Exit != 0 || status.Checks[1].Stale {
		t.Errorf("got the checks %+v", status.Checks)
	}
	r.step("status, with a fresh check", func() { r.do("status", object{"session": status.Session}) })
	r.step("accept", func() { status = r.do("accept", object{"session": status.Session}) })
	writeUnder(t, root, "team9/new.go", "package team9\n")
	r.step("a write makes the check stale", func() {
		if !e2e.Eventually(func() bool { return r.do("status", object{"session": status.Session}).Checks[1].Stale }) {
			t.Error("the check stays fresh")
		}
	})
	r.step("keystroke", keystroke)
	_ = r.Close()
	start()
	r.step("callers, after a restart", callers)
}
