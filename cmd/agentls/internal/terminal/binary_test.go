//go:build unix

package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/agentls/agentls/internal/e2e"
)

const (
	original = "one\n2\n3\n4\n5\n6\n7\n8\nnine\n"
	prompt   = "\x1b[?2004h\x1b[1m> "
)

// project is a scratch folder and home, with a model.
type project struct {
	*testing.T
	binary, root, home string
	model              *e2e.Model
}

// newModel acts on the last word that it is sent.
func newModel() *e2e.Model {
	model, held := e2e.NewModel(""), new(sync.Map)
	model.Reply = func(request e2e.Request) string {
		text := strings.TrimSpace(string(request.Messages[len(request.Messages)-1].Content))
		switch text[strings.LastIndexAny(text, " \n")+1:] {
		case "edit":
			return fmt.Sprintf(`call edit_file {"path": "a.txt", "old": %q, "new": %q}`, original, strings.ToUpper(original))
		case "command":
			return `call run_command {"command": "echo $((6*7)) #\u001b[2K"}`
		case "ask":
			return `call ask_user {"question": "Which one?", "options": ["red", "blue"]}`
		case "hang":
			if _, released := held.LoadOrStore(request.Arrived, true); released {
				return `call run_command {"command": "true"}`
			}
			return "hold say **Busy** \x1b]0;title\a"
		}
		return "say heard " + strings.ReplaceAll(strconv.Quote(text), `\n`, "⏎")
	}
	return model
}

func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.binary, append([]string{"run", "--tools", "all"}, args...)...)
	cmd.Dir = p.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "XDG_STATE_HOME=" + p.home, "TERM=xterm", "INPUTRC=" + os.DevNull,
		"AGENTLS_PROBE=", "AGENTLS_BASE_URL=" + p.model.URL + "/v1", "AGENTLS_MODEL=scripted",
	}
	return cmd
}

func (p project) holds(want string) {
	p.Helper()
	if got, _ := os.ReadFile(filepath.Join(p.root, "a.txt")); string(got) != want {
		p.Fatalf("the file holds %q, want %q", got, want)
	}
}

// console is a command on a pseudo-terminal.
type console struct {
	*testing.T
	cmd    *exec.Cmd
	keys   *os.File
	mu     sync.Mutex
	output string
	seen   int
}

func (p project) start(cmd *exec.Cmd) *console {
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		p.Fatal(err)
	}
	c := &console{T: p.T, cmd: cmd, keys: keys}
	go func() { _, _ = io.Copy(c, keys) }()
	p.Cleanup(func() { _, _ = cmd.Process.Kill(), keys.Close() })
	return c
}

func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.output += string(data)
	return len(data), nil
}

func (c *console) shown() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output
}

// press types keys, and waits for each text to be shown in turn.
func (c *console) press(keys string, texts ...string) {
	c.Helper()
	_, _ = c.keys.WriteString(keys)
	for _, text := range texts {
		for deadline := time.Now().Add(time.Minute); !strings.Contains(c.shown()[c.seen:], text); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				c.Fatalf("after %q there is no %q in %q", keys, text, c.shown()[c.seen:])
			}
		}
		c.seen += strings.Index(c.shown()[c.seen:], text) + len(text)
	}
}

func (c *console) exits(want int) {
	c.Helper()
	timer := time.AfterFunc(time.Minute, func() { _ = c.cmd.Process.Kill() })
	defer timer.Stop()
	if _ = c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != want {
		c.Fatalf("%v, want %d, after %q", c.cmd.ProcessState, want, c.shown())
	}
}

func TestBinary(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "agentls")
	if out, err := exec.Command("go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, test := range map[string]func(project){
		"review and resume": reviewAndResume, "questions": questions, "interrupts": interrupts, "editing": editing,
		"no colour": noColour, "piped": piped, "one task": oneTask, "going back": goingBack, "own commands": ownCommands,
	} {
		t.Run(name, func(t *testing.T) {
			p := project{T: t, binary: binary, root: t.TempDir(), home: t.TempDir(), model: newModel()}
			t.Cleanup(p.model.Close)
			if err := os.WriteFile(filepath.Join(p.root, "a.txt"), []byte(original), 0o644); err != nil {
				t.Fatal(err)
			}
			test(p)
		})
	}
}

func reviewAndResume(p project) {
	const asking = "\x1b[?2004h\x1b[1mAccept "
	c := p.start(p.command())
	c.press("", prompt)
	c.press("edit\r", "\x1b[32m+ONE", "2 hunks to decide in a.txt", prompt)
	p.holds(original)
	c.press("/acept\r", "did you mean /accept?", prompt)
	c.press("/accept review\r", "+ONE", asking)
	c.press("y\r", "+NINE", asking)
	c.press("s\r", "Wrote 1 hunk", prompt)
	p.holds(strings.Replace(original, "one", "ONE", 1))
	c.press("/undo\r", "Took back 1 hunk", prompt)
	p.holds(original)
	c.press("/qiut\r", "The proposal (2 hunks) is kept", "\n")
	c.exits(0)

	c = p.start(p.command("--resume", regexp.MustCompile(`--resume (\w+)`).FindStringSubmatch(c.shown())[1]))
	c.press("", "> edit", "+NINE", prompt)
	c.press("/new\r", "is kept", prompt)
	c.press("/diff\r", "no change is pending", prompt)
	c.press("/resume\r", "2 hunks", "Resume which")
	c.press("1\r", "+NINE", prompt)
	c.press("/reject h1\r", "Rejected 1 hunk", prompt)
	c.press("/accept\r", "Wrote 1 hunk", prompt)
	p.holds(strings.Replace(original, "nine", "NINE", 1))
	c.press("\x04")
	c.exits(0)
}

const answerPrompt = "\x1b[?2004h\x1b[1m? "

func questions(p project) {
	c := p.start(p.command("--mode", "chat"))
	c.press("", prompt)
	c.press("/mode\r", "The mode is chat.", prompt)
	c.press("command\r", "echo $((6*7)) #", "<U+001B>", answerPrompt)
	c.press("\r", answerPrompt)
	c.press("y\r", "42", "exit status 0", prompt)
	c.press("/mode code\r", prompt)
	c.press("ask\r", "code (by mode)", "Which one?", "2 blue", answerPrompt)
	c.press("2\r", "heard", "blue", prompt)

	c.press("hang\r", "Busy")
	c.press("y é\x1b[200~語\r語\x1b[201~\r")
	time.Sleep(300 * time.Millisecond) // Nothing shows that keys have been taken.
	p.model.Release()
	c.press("", "Run `true`?", answerPrompt)
	c.press("n\r", "the user denied this", `y é語⏎語"`, prompt)
}

func goingBack(p project) {
	c := p.start(p.command())
	c.press("", prompt)
	c.press("edit\r", "2 hunks to decide", prompt)
	c.press("/fork\r", "is kept", "You are now in the session", "2 hunks to decide", prompt)
	c.press("/rewind\r", "before t1", prompt)
	c.press("/diff\r", "no change is pending", prompt)
	c.press("command\r", answerPrompt)
	c.press("n too slow\r", "heard", "too slow", prompt)
	c.press("/retry\r", "> command", answerPrompt)
	c.press("y\r", "42", "exit status 0", prompt)
	c.press("/resume\r", "2 hunks", "Resume which")
	p.holds(original)
}

func ownCommands(p project) {
	c := p.start(p.command())
	c.press("", prompt)
	c.press("!!echo un$((0))sent\r", "un0sent", prompt)
	c.press("!echo $((6*7)); sleep 600 | cat\r", "42")
	c.press("\x03", "stopped by Ctrl+C", prompt)
	c.press("!echo mine > a.txt; exit 3\r", "exit status 3", prompt)
	p.holds("mine\n")
	c.press("/stop\r", "no background process", prompt)
	c.press("語 @a\tnow\r", "heard", "cat⏎42⏎", "(exit status 3)", `語 @a.txt now"`, prompt)
	c.press(" !again\r", `heard "!again"`, prompt)
	if sent := fmt.Sprint(p.model.Requests()); strings.Contains(sent, "un0sent") {
		p.Errorf("the output after !! is in %s", sent)
	}

	cmd := p.command()
	cmd.Stdin = strings.NewReader("!echo piped > a.txt\n")
	if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), "heard") {
		p.Errorf("%v after %q", err, out)
	}
	p.holds("mine\n")
}

func interrupts(p project) {
	c := p.start(p.command())
	c.press("", prompt)
	c.press("hang\r", "\x1b[1mBusy\x1b[0m")
	c.press("\x03", "Stopped.", prompt)
	c.press("hang\r", "Busy")
	_ = c.cmd.Process.Signal(os.Interrupt)
	c.press("", "Stopped.", prompt)
	c.press("command\r", answerPrompt)
	c.press("\x03", "Stopped.", prompt)
	c.press("half a line\x03still here\r", "heard", `still here"`, prompt)
	c.press("\x03")
	c.exits(0)
	if strings.Contains(c.shown(), "\x1b]") {
		p.Error("the model's escape code got through")
	}

	c = p.start(p.command())
	c.press("", prompt)
	_ = c.cmd.Process.Signal(syscall.SIGTERM)
	c.press("", pastesOff)
	c.exits(130)
}

func editing(p project) {
	c := p.start(p.command())
	c.press("", prompt)
	c.press("/un\t\r", "error:", "accept", prompt)
	c.press("\x1b[200~a\r\nb\x1b[201~\x1b\r日語\x1b[D本x\r", `a⏎b⏎日本x語"`, prompt)
	c.press("\x1b[200~"+strings.Repeat("z\r", 30)+"\x1b[201~", "[paste 1: 30 lines]")
	c.press("end\r", strings.Repeat("z⏎", 30)+"end", prompt)
	c.press("exit\r")
	c.exits(0)

	c = p.start(p.command())
	c.press("", prompt)
	c.press("\x1b[A\r", `z⏎z⏎end"`, prompt)
	files, _ := filepath.Glob(filepath.Join(p.home, "agentls", "*", "*", "history"))
	if len(files) != 1 {
		p.Fatalf("the history files are %v", files)
	}
	if info, _ := os.Stat(files[0]); info.Mode() != 0o600 {
		p.Errorf("the history has mode %v", info.Mode())
	}
}

func noColour(p project) {
	cmd := p.command("--yes")
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	c := p.start(cmd)
	c.press("", "\x1b[?2004h> ")
	c.press("command\redit\rhang\r", "42", "+ONE", "**Busy**")
	if found := regexp.MustCompile("\x1b\\[([1-7]|3[0-8]|9[0-7])(;[0-9;]*)?m").FindString(c.shown()); found != "" {
		p.Errorf("%q was written", found)
	}
}

func piped(p project) {
	cmd := p.command()
	cmd.Stdin = strings.NewReader("\uFEFFedit\r\n/diff\r\nstop\r\ncommand\r\n\r\n/accept\r\n/reject\r\n/quit\r\nunread")
	out, _ := cmd.Output()
	p.holds(strings.ToUpper(original))
	if text := string(out); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(text, "nobody is there to give it") ||
		strings.Contains(text, "unread") || strings.Contains(text, "\x1b") {
		p.Errorf("%v after %q", cmd.ProcessState, text)
	}
}

func oneTask(p project) {
	c := p.start(p.command("command"))
	c.press("", "4 deny")
	c.press("1\n", "42", "done, ")
	c.exits(0)
	c = p.start(p.command("hang"))
	c.press("", "Busy")
	c.press("\x03", "cancelled")
	c.exits(130)

	out, err := p.command("edit").Output()
	if err != nil || !strings.HasPrefix(string(out), "heard") || !strings.HasSuffix(string(out), "-nine\n+NINE\n") {
		p.Fatalf("%v after %q", err, out)
	}
	var status struct{ Session string }
	if out, err = p.command("edit", "--json").Output(); err != nil || json.Unmarshal(out, &status) != nil {
		p.Fatalf("%v after %q", err, out)
	}
	p.holds(original)
	if err := p.command("--resume", status.Session, "--apply").Run(); err != nil {
		p.Fatal(err)
	}
	p.holds(strings.ToUpper(original))
}
