//go:build stress

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/e2e"
)

// TestStressLimits takes one server, with 1 GB of memory, up to each limit and past it.
func TestStressLimits(t *testing.T) {
	const mib = 1 << 20
	root, home, model := t.TempDir(), t.TempDir(), e2e.NewModel("")
	defer model.Close()
	lines := func(count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "this is line %d\n", i)
		}
		return text.String()
	}
	writeUnder(t, root, "small.txt", "a\n")
	writeUnder(t, root, "long.txt", lines(400_000))
	writeUnder(t, root, "lock.txt", lines(100_000))
	writeUnder(t, root, "huge.txt", "")
	if err := os.Truncate(root+"/huge.txt", 10<<30); err != nil {
		t.Fatal(err)
	}
	server := exec.Command("sh", "-c", `ulimit -d 1000000 && exec "$0" serve`, build(t))
	server.Dir, server.Env, server.Stderr = root, e2e.Env(home), os.Stderr
	settings := model.Settings()
	settings["allow"] = []string{"sh"}
	r := startRig(t, server, settings)

	session := ""
	expect := func(name, want string, action func() (json.RawMessage, error)) {
		var result json.RawMessage
		var err error
		r.step(name, func() { result, err = action() })
		if got := fmt.Sprint(string(result), err); !strings.Contains(got, want) {
			t.Fatalf("%s: got %.300s, want %q", name, got, want)
		}
	}
	command := func(name string, argument object) func() (json.RawMessage, error) {
		return func() (json.RawMessage, error) {
			argument["session"] = session
			return r.Command(name, argument)
		}
	}
	task := func(call string) func() (json.RawMessage, error) {
		return func() (json.RawMessage, error) {
			model.Reply = func(request e2e.Request) string {
				if last := request.Messages[len(request.Messages)-1]; last.Role == "tool" {
					return fmt.Sprintf("say %.200q", last.Content)
				}
				return "call " + call
			}
			session = r.do("ask", object{"prompt": "Go."}).Session
			return r.Settle(session)
		}
	}
	script := func(text string) func() (json.RawMessage, error) {
		writeUnder(t, root, "script", text)
		return task(`run_command {"command": "sh script"}`)
	}
	after := func(action func(), then func() (json.RawMessage, error)) func() (json.RawMessage, error) {
		return func() (json.RawMessage, error) { action(); return then() }
	}
	open := func(name, text string) {
		r.Notify("textDocument/didOpen", object{"textDocument": object{"uri": r.URI(name), "version": 1, "text": text}})
	}

	expect("a prompt of 2 MiB", "limit of 1 MiB", command("ask", object{"prompt": strings.Repeat("x", 2*mib)}))
	expect("a prompt of 60 MiB", "limit of 1 MiB", command("ask", object{"prompt": strings.Repeat("x", 60*mib)}))
	expect("a request of 200 MiB", "limit of 64 MiB", command("ask", object{"prompt": strings.Repeat("x", 200*mib)}))
	expect("JSON nested 5,000 deep", "[]", func() (json.RawMessage, error) {
		return r.Command("sessions", json.RawMessage(`{"x":`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+`}`))
	})
	expect("JSON nested 10 million deep", "exceeded max depth", func() (json.RawMessage, error) {
		return nil, r.Malformed(`{"jsonrpc":"2.0","id":-1,"method":"workspace/executeCommand","params":{"x":`+strings.Repeat("[", 1e7)+strings.Repeat("]", 1e7)+`}}`, "-1")
	})
	expect("reading a file of 10 GiB", "limit of 8 MiB", task(`read_file {"path": "huge.txt"}`))
	_ = os.Remove(root + "/huge.txt")
	expect("a task", "pending", task(`edit_file {"path": "small.txt", "old": "a", "new": "b"}`))
	expect("a revision of 9 MiB", "limit of 8 MiB", command("revise", object{"hunks": []string{"h1"}, "text": strings.Repeat("x", 9*mib)}))
	expect("accepting into a buffer of 200 MiB", "pending", after(func() { open("small.txt", strings.Repeat("x", 200*mib)) }, command("accept", object{})))
	if !strings.Contains(r.Notes(), "small.txt: its buffer has passed the limit") {
		t.Error("the user was not told why")
	}

	grow := func(name, line string, count int) {
		paths, _ := filepath.Glob(filepath.Join(home, ".local/state/agentls/projects/*/sessions", session, name))
		stored, _ := os.ReadFile(paths[0])
		writeUnder(t, "", paths[0], string(stored)+strings.Repeat(line+"\n", count))
	}
	grow("trace.jsonl", `{"request":{"middle":"`+strings.Repeat("eHh4", mib/3)+`"}}`, 1)
	grow("trace.jsonl", `{"request":{"start":1000000}}`, 5000)
	expect("a trace of 5 GB", "limit of 32 MiB", command("trace", object{}))
	grow("log.jsonl", `{"head":{"title":"Go.","state":"done"},"transcript":[{"kind":"text","text":"`+strings.Repeat("x", mib)+`"}]}`, 256)
	expect("a prompt in a session of 256 MiB", "limit of 256 MiB", command("ask", object{"prompt": "Go on."}))
	expect("deleting that session", "null", command("delete", object{}))

	r.Text("long.txt")
	expect("an edit of a buffer of 7.9 MB", "pending", task(`edit_file {"path": "long.txt", "old": "line 399999", "new": "the end"}`))
	expect("a keystroke in it, and the status", `"line":400001`, after(func() { r.Type("long.txt", e2e.Range{}, "\n") }, command("status", object{})))
	var replaceAll []object
	for line := 50_000; line > 0; line-- {
		replaceAll = append(replaceAll, object{"range": e2e.Range{Start: e2e.Position{Line: line}, End: e2e.Position{Line: line, Character: 4}}, "text": "it"})
	}
	expect("50,000 changes to it at once", `\nit is line 49999\nthis is`, after(func() {
		r.Notify("textDocument/didChange", object{"textDocument": object{"uri": r.URI("long.txt"), "version": 3}, "contentChanges": replaceAll})
	}, command("proposed", object{"path": "long.txt"})))
	r.Discard("long.txt")

	expect("a command that changes 1,000 places", `"id":"h1000"`, script(`sed -i.bak 's/99$/!/' lock.txt && rm lock.txt.bak`))
	expect("their status", `"id":"h1000"`, command("status", object{}))
	expect("a command that changes 10,000 places", `"hunks":[{"id":"h1",`, script(`sed -i.bak 's/9$/!/' lock.txt && rm lock.txt.bak`))
	expect("a command that makes 4,900 files", `"id":"h4900"`, script(`for i in $(seq 4900); do echo $i > f$i; done`))
	expect("their status", `"id":"h4900"`, command("status", object{}))
	expect("accepting them", `"path":"f999","line":1,"state":"accepted"`, command("accept", object{}))
}
