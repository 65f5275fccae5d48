package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentls/agentls/internal/e2e"
)

// shop is a project whose tests start quickly.
func shop(t *testing.T, tests ...string) map[string]string {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	return map[string]string{
		"package.json": `{"scripts": {"test": "node --test"}}`,
		"tax.js":       "exports.rate = 10;\n\n\n\n\nexports.tax = (n) => n / exports.rate;\n",
		"tax.test.js": "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { tax } = require('./tax');\n" +
			"test('a tenth', () => { assert.equal(tax(100), 10) });\n" + strings.Join(tests, "\n"),
	}
}

func change(path, old, new string) string {
	return fmt.Sprintf(`call edit_file {"path": %q, "old": %q, "new": %q}`, path, old, new)
}

func testsOnly(more map[string]any) map[string]any {
	settings := map[string]any{"run_tests": "always", "language_servers": map[string]any{"tsc": false, "typescript-language-server": false}}
	for key, value := range more {
		settings[key] = value
	}
	return settings
}

func wantVerdict(t *testing.T, status Status, verdict string, phrases ...string) {
	t.Helper()
	told := fmt.Sprint(status.Evidence)
	if status.Verdict != verdict || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(told, phrase) }) {
		t.Errorf("the verdict is %s with %s, want %s with %q", status.Verdict, told, verdict, phrases)
	}
}

func notices(s *Session, part string) int {
	return len(slices.DeleteFunc(s.Transcript(), func(e Event) bool { return e.Kind != "notice" || !strings.Contains(e.Text, part) }))
}

func awaitStatus(t *testing.T, s *Session, wanted func(Status) bool) Status {
	t.Helper()
	for deadline := time.Now().Add(e2e.Patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if status := s.Status(); wanted(status) {
			return status
		}
	}
	t.Fatalf("gave up waiting at %+v", s.Status())
	return Status{}
}

func TestOnlyNewFailuresReachTheModel(t *testing.T) {
	m := e2e.NewModel(change("tax.js", "= 10", "= 5") + "\nsay Done.\n" + change("tax.js", "= 5", "= 5 * 2"))
	s := scriptedAgent(t, m, shop(t, "test('ancient', () => { throw new Error('never worked') });"), testsOnly(nil)).NewSession()
	status := finished(t, s, Request{Prompt: "Go."})
	wantVerdict(t, status, VerdictNoWorse, "`npm test`", "1 passed", "ancient")
	if sent := lastSent(m); !strings.Contains(sent, "a tenth") || strings.Contains(sent, "ancient") {
		t.Errorf("the model was sent %s", sent)
	}
	if runs := notices(s, "without the proposal"); runs != 1 || len(status.Hunks) != 1 {
		t.Errorf("the suite ran %d times without the proposal, which has %v", runs, status.Hunks)
	}

	// The evidence is stored, and a task that changes nothing adds none.
	loaded, err := s.agent.storedSession(s.ID())
	if err != nil || !slices.Equal(loaded.Status().Evidence, status.Evidence) {
		t.Errorf("loaded %+v, %v", loaded.Status(), err)
	}
	if later := finished(t, s, Request{Prompt: "Why?"}); len(later.Checks) != len(status.Checks) || later.Verdict != VerdictNoWorse {
		t.Errorf("got %+v", later)
	}
}

func TestAPartialAcceptIsStaleUntilItIsCheckedAgain(t *testing.T) {
	m := e2e.NewModel(change("tax.js", "= 10", "= 0.1") + " && " + strings.TrimPrefix(change("tax.js", "n / ", "n * "), "call "))
	s := scriptedAgent(t, m, shop(t), testsOnly(nil)).NewSession()
	wantVerdict(t, finished(t, s, Request{Prompt: "Go."}), VerdictPassed, "1 changed file")
	if err := s.Accept(nil, "h1"); err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, s.Status(), VerdictPassed)
	if err := s.Reject("h2"); err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, s.Status(), VerdictStale, "Before the last change")

	// The accepted half is in the user's file by now, and is still to blame.
	requests := len(m.Requests())
	wantVerdict(t, finished(t, s, Request{Prompt: "/recheck"}), VerdictFailed, "1 newly failed", "a tenth")
	if len(m.Requests()) != requests {
		t.Error("the model was asked")
	}
}

func TestTheUserIsAskedAboutTestsOnceForAProject(t *testing.T) {
	m := e2e.NewModel("")
	m.Reply = func(r e2e.Request) string {
		if len(r.Messages) > 2 {
			return "say Done."
		}
		return change("tax.js", "= 10", "= 5 * 2")
	}
	a := scriptedAgent(t, m, shop(t), testsOnly(map[string]any{"run_tests": "ask"}))
	ask := func(prompt string, s *Session, answer string) Status {
		if err := s.Ask(Request{Prompt: prompt}); err != nil {
			t.Fatal(err)
		}
		asked := awaitStatus(t, s, func(status Status) bool { return status.State == Waiting }).Question
		if err := s.Answer(answer); err != nil || !strings.Contains(asked.Text, "`npm test`") {
			t.Fatal(err, asked)
		}
		return s.Wait(t.Context())
	}
	wantVerdict(t, ask("Go.", a.NewSession(), ""), VerdictUntested, "nobody was there")
	wantVerdict(t, ask("Go.", a.NewSession(), "deny"), VerdictUntested, "declined")
	s := a.NewSession()
	wantVerdict(t, finished(t, s, Request{Prompt: "Go."}), VerdictUntested, "declined")
	wantVerdict(t, ask("/recheck", s, "allow"), VerdictPassed)
	wantVerdict(t, finished(t, a.NewSession(), Request{Prompt: "Go."}), VerdictPassed)
}

func TestTheUserCanAcceptAndCancelWhileTheTestsRun(t *testing.T) {
	m := e2e.NewModel(change("tax.js", "= 10", "= 5 * 2"))
	s := scriptedAgent(t, m, shop(t, "test('endless', () => new Promise(() => setInterval(() => {}, 1000)));"), testsOnly(nil)).NewSession()
	if err := s.Ask(Request{Prompt: "Go."}); err != nil {
		t.Fatal(err)
	}
	awaitStatus(t, s, func(Status) bool { return notices(s, "Checking with npm test") == 1 })
	if err := s.Accept(nil); err != nil || s.Status().State != Running {
		t.Fatal(err, s.Status())
	}
	s.Cancel()
	wantVerdict(t, s.Status(), VerdictUntested, "cancelled")

	settings := testsOnly(m.Settings())
	settings["command_timeout"] = 0.5
	s.agent.Configure(settings)
	wantVerdict(t, finished(t, s, Request{Prompt: "/recheck"}), VerdictUntested, "command_timeout")
}

func TestAPassThatSkipsATestSaysSo(t *testing.T) {
	m := e2e.NewModel(change("tax.js", "= 10", "= 5") + " && " + strings.TrimPrefix(change("tax.test.js", "test('a", "test.skip('a"), "call "))
	s := scriptedAgent(t, m, shop(t, "test('other', () => {});"), testsOnly(nil)).NewSession()
	wantVerdict(t, finished(t, s, Request{Prompt: "Go."}), VerdictPassed, "skips existing tests: a tenth in tax.test.js")
}

func TestLaterAttemptsRunSideBySideAndThePassIsProposed(t *testing.T) {
	m, meet := e2e.NewModel(""), meeting()
	var begun atomic.Int32
	m.Reply = func(r e2e.Request) string {
		if len(r.Messages) > 2 {
			return "say Made " + r.Messages[2].ToolCalls[0].Function.Arguments
		}
		number := begun.Add(1)
		if number > 1 {
			meet()
		}
		return change("tax.js", "= 10", []string{"= 5", "= 2", "= 20 / 2"}[number-1])
	}
	s := scriptedAgent(t, m, shop(t), testsOnly(map[string]any{"attempts": 3, "parallel": 2})).NewSession()
	status := finished(t, s, Request{Prompt: "Go."})
	wantVerdict(t, status, VerdictPassed, " of 3. Together they took ")
	if len(status.Hunks) != 1 || !strings.Contains(status.Diff, "20 / 2") || !strings.Contains(status.Answer, "20 / 2") || len(status.Checks) != 1 {
		t.Errorf("got %+v", status)
	}
	finished(t, s, Request{Prompt: "Why?"})
	if sent := lastSent(m); !strings.Contains(sent, "20 / 2") || strings.Contains(sent, "= 5") {
		t.Errorf("the conversation went on from %s", sent)
	}
}

func TestAnAttemptThatRemovesTheTestsIsNotChosen(t *testing.T) {
	m := e2e.NewModel("")
	var begun atomic.Int32
	m.Reply = func(r e2e.Request) string {
		if len(r.Messages) > 2 {
			return "say Done."
		}
		return []string{
			change("tax.js", "= 10", "= 5"), `call run_command {"command": "rm tax.test.js package.json"}`, change("tax.js", "= 10", "= 20 / 2"),
		}[begun.Add(1)-1]
	}
	s := scriptedAgent(t, m, shop(t), testsOnly(map[string]any{"attempts": 3, "parallel": 1, "allow": []string{"rm"}})).NewSession()
	wantVerdict(t, finished(t, s, Request{Prompt: "Go."}), VerdictPassed, "attempt 3 of 3")
}

func TestASecretInATestsTitleIsMasked(t *testing.T) {
	token := "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
	m := e2e.NewModel(change("tax.test.js", "tax(1)", "tax(2)"))
	files := shop(t, "test('takes "+token+"', () => {\n  tax(1)\n});")
	status := finished(t, scriptedAgent(t, m, files, testsOnly(map[string]any{"run_tests": "never"})).NewSession(), Request{Prompt: "Go."})
	wantVerdict(t, status, VerdictUntested, "changes existing tests: takes [masked")
}

func TestProblemsAreToldAFewTimesAndGoStaleWithTheText(t *testing.T) {
	files := map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true}}`,
		"tax.ts":        "export function tax(n: number) { return n / 10 }\n",
		"till.ts":       "import { tax } from './tax'\nexport const due: number = tax(100)\nexport const old: string = 1\n",
	}
	m := e2e.NewModel(change("tax.ts", "n / 10", "String(n)") + "\nsay Done.\n" + `call write_file {"path": "tax.ts", "content": "//\n", "append": true}` + "\nsay Done.\n" +
		strings.Repeat(`call write_file {"path": "tax.ts", "content": "//\n", "append": true}`+"\nsay Done.\n", 9))
	a := scriptedAgent(t, m, files, nil)
	s := a.NewSession()
	status := finished(t, s, Request{Prompt: "Go."})
	wantVerdict(t, status, VerdictFailed, "1 new error")
	if len(status.Problems) != 1 || status.Problems[0].Path != "till.ts" || status.Problems[0].Line != 2 || status.CheckFailed() {
		t.Errorf("got %+v", status)
	}
	if told := strings.Count(lastSent(m), "till.ts:2: "); told != 3 {
		t.Errorf("the model was told %d times", told)
	}

	if err := os.WriteFile(filepath.Join(a.project.Root, "till.ts"), []byte("export {}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if status = s.Status(); status.Verdict != VerdictStale || len(status.Problems) > 0 {
		t.Errorf("after the user's own mend: %+v", status)
	}
	wantVerdict(t, finished(t, s, Request{Prompt: "/recheck"}), VerdictUntested, "no new errors")
}

func TestATaskThatChangesNothingStartsNothing(t *testing.T) {
	m := e2e.NewModel(`call read_file {"path": "tax.js"}`)
	a := scriptedAgent(t, m, shop(t), map[string]any{"run_tests": "always"})
	status := finished(t, a.NewSession(), Request{Prompt: "Explain tax.js."})
	if mirrors, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "agentls", "mirrors", "*")); len(mirrors) > 0 || len(status.Checks) > 0 {
		t.Errorf("it made %v and ran %v", mirrors, status.Checks)
	}
}
