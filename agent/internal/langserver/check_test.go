//go:build unix

package langserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

var toys = files{"a.toy": "fine\nerror old\n", "b.toy": "needs data.txt\nneeds c.toy\nneeds absent\n", "c.toy": "fine\n", "data.txt": "1\n"}

func TestEachMannerOfServerGivesOnlyNewErrors(t *testing.T) {
	for _, manner := range []string{"pulls", "versioned pushes", "pushes"} {
		t.Run(manner, func(t *testing.T) {
			f := newFixture(t, toys)
			f.useFake(manner, "")
			f.finds("a.toy:1", replace("a.toy", "fine", "error new\nwarning new"))
			f.finds("b.toy:2", remove("c.toy"))
			if manner != "pushes" { // Each of its answers takes a while.
				f.finds("a.toy:1", replace("a.toy", "fine", "error old\nfine"))
				f.finds("", move("b.toy", "sub/B.TOY"), replace("sub/B.TOY", "needs", "\nneeds"))
			}
		})
	}
}

func TestABadServerIsEndedAndNamed(t *testing.T) {
	override(t, &maxSilence, 200*time.Millisecond)
	override(t, &maxOutput, 4<<20)
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	for i, bad := range []struct{ manner, reply, want string }{
		{"hangs", "", "no answer in 1 s"},
		{"does not read", "", "no answer in 1 s"},
		{"pushes", "", "said nothing"},
		{"crashes", "", "exited with status 3: fatal error: out of luck"},
		{"floods", "", "too much"},
		{"floods with requests", "", "too much"},
		{"floods its log", "", "too much"},
		{"prints", "Content-Length: 999999999\r\n\r\n", "too much"},
		{"prints", "Content-Length: -1\r\n\r\n", "protocol"},
		{"prints", "hello\n", "protocol"},
		{"prints", frame("{]"), "protocol"},
		{"prints", frame(`{"jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": 7}`), "protocol"},
		{"answers", "null", "protocol"},
		{"answers", `"fine"`, "protocol"},
		{"answers", `{"kind": "unchanged"}`, "protocol"},
		{"answers", `{"kind": "full", "items": [{"message": "nowhere"}]}`, "protocol"},
	} {
		t.Run(fmt.Sprint(i, " ", bad.manner), func(t *testing.T) {
			f := newFixture(t, files{"a.toy": "fine\n"})
			f.useFake(bad.manner, bad.reply)
			if strings.Contains(bad.want, "no answer") {
				f.Settings.CommandTimeout = 1
			}
			runs := f.leavesUnchecked(bad.want, replace("a.toy", "fine", "silence"+strings.Repeat(" ", 1<<17)))
			if len(runs) != 1 || runs[0].Name != "fake" || f.running("fake") != nil {
				t.Errorf("the server was not ended and named: %+v", runs)
			}
		})
	}
}

func TestAFileThatAServerIsSilentOnIsNotChecked(t *testing.T) {
	f := newFixture(t, toys)
	f.useFake("versioned pushes", "")
	f.finds("", replace("c.toy", "fine", "good"))
	override(t, &maxSilence, 2*time.Second)
	runs := f.leavesUnchecked("said nothing about c.toy", replace("c.toy", "fine", "silence"), replace("a.toy", "fine", "good"))
	if got := fmt.Sprint(runs[0].Changed, runs[len(runs)-1].Changed); got != "[a.toy] [c.toy]" {
		t.Errorf("got %s", got)
	}
}

func TestWhatAServerWritesIsUndone(t *testing.T) {
	underEachSandbox(t, func(t *testing.T) {
		f := newFixture(t, toys)
		f.useFake("writes", "")
		f.finds("", replace("c.toy", "fine", "good"))
		f.finds("a.toy:1", replace("a.toy", "fine", "needs made-up.txt\nneeds data.txt"))
		if entries, _ := os.ReadDir(f.Root); len(entries) != len(toys) {
			t.Errorf("the project has %v", entries)
		}
	})
}

func TestAServerSeesNoSecretAndTellsNone(t *testing.T) {
	underEachSandbox(t, func(t *testing.T) {
		const password = "correct-horse-battery-9"
		f := newFixture(t, files{"a.toy": "fine\n", ".env": "PASSWORD=" + password + "\n", "private/p.toy": "error hidden\n"})
		f.useFake("pulls", "")
		f.Settings.Exclude = []string{"private"}
		f.Secrets = workspace.Project{Root: f.Root}.FindSecrets(workspace.Exclusions{})
		lines := "needs .env\nneeds " + filepath.Join(f.Root, "private/p.toy") + "\nerror \x1b[2J" + password + strings.Repeat(" long", 500)
		problems := f.finds("a.toy:1 a.toy:2 a.toy:3", replace("a.toy", "fine", lines))
		if len(problems) != 3 {
			return
		}
		if last := problems[2].Message; problems[0].Message != "a.toy:1:1 lacks .env" || len(last) > 500 || strings.Contains(last, password) || strings.Contains(last, "\x1b") {
			t.Errorf("got %+v", problems)
		}

		const item = `{"items": [{"range": {}, "message": "no"}]}`
		f.useFake("answers", `{"kind": "full", "relatedDocuments": {"ROOT/../x.toy": `+item+`, "ROOT/private/p.toy": `+item+`, "untitled:a": `+item+`}}`)
		f.finds("", create("new.toy", "fine\n"))
	})
}

func TestProblemsAndDependentsAreBounded(t *testing.T) {
	many := files{}
	for i := range maxDependents + 6 {
		many[fmt.Sprint(i, ".toy")] = "needs 0.toy\n"
	}
	f := newFixture(t, many)
	f.useFake("pulls", "")
	runs, problems := f.check(remove("0.toy"))
	if len(problems) != evidence.MaxProblems || runs[0].Files != maxDependents || runs[0].Unasked != 5 {
		t.Errorf("got %+v and %d problems", runs, len(problems))
	}
}

func TestAnUnconfinedServerNeedsApproval(t *testing.T) {
	override(t, &confines, func() bool { return false })
	f := newFixture(t, toys)
	f.useFake("pulls", "")
	answers := []bool{false, true}
	f.Approve = func(_ context.Context, name, line string) bool {
		allowed := answers[0] && name == "fake" && strings.HasSuffix(line, " fake-server pulls ''")
		answers = answers[1:]
		return allowed
	}
	f.leavesUnchecked("not allowed", create("new.toy", "fine\n"))
	f.finds("", create("new.toy", "fine\n"))
	f.finds("", create("new.toy", "good\n"))
}

func TestAServerLivesUntilIdleOrClosed(t *testing.T) {
	f := newFixture(t, toys)
	f.useFake("pulls", "")
	if runs, _ := f.check(create("notes.txt", "no language\n")); runs != nil || f.running("fake") != nil {
		t.Errorf("a change that concerns no server gave %+v", runs)
	}
	var sessions sync.WaitGroup
	for i := range 4 {
		sessions.Go(func() { f.finds(fmt.Sprint(i, ".toy:1"), create(fmt.Sprint(i, ".toy"), "error new\n")) })
	}
	sessions.Wait()
	f.running("fake").stop()
	f.finds("", create("new.toy", "fine\n"))

	warm := f.running("fake")
	override(t, &idleAfter, time.Millisecond)
	f.finds("", create("new.toy", "fine\n"))
	<-warm.alive.Done()
	f.pool.Close()
	f.leavesUnchecked("closing", create("new.toy", "fine\n"))
}

func TestCancelAndCloseEndAWait(t *testing.T) {
	f := newFixture(t, toys)
	f.useFake("hangs", "")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, _, err := f.pool.Check(ctx, f.Project, f.propose(remove("c.toy"))); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	time.AfterFunc(300*time.Millisecond, f.pool.Close)
	f.leavesUnchecked("closing", remove("c.toy"))
}
