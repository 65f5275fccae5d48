//go:build unix

package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
	"github.com/agentls/agentls/internal/secret"
)

func TestNothingWaitsForAPerson(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "a"})
		p.commit()
		ours, theirs, err := os.Pipe()
		must(t, err)
		defer ours.Close()
		_, err = theirs.WriteString("Content-Length: 2\r\n\r\n{}")
		must(t, errors.Join(err, theirs.Close()))
		override(t, &os.Stdin, ours)
		t.Setenv("GIT_PAGER", "sleep 600")
		t.Setenv("GIT_EDITOR", "sleep 600 #")
		p.prints("cat", "")
		p.prints("git --paginate log --format=%s", "first\n")
		for _, line := range []string{"git commit --allow-empty", "read x </dev/tty"} {
			if p.fails(line).TimedOut {
				t.Errorf("%s waited", line)
			}
		}
	})
}

func TestATimeoutKeepsTheOutputAndDropsTheChanges(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "old"})
		result := p.runUntilTimeout("printf half >a; trap 'exit 0' TERM; printf started; sleep 600 & wait")
		wantList(t, []string{result.Output}, "started")
		wantChanges(t, result)
		p.prints("cat a", "old")
	})
}

func TestCancelling(t *testing.T) {
	p := newProject(t, files{"a": "old"})
	ctx, cancel := context.WithCancel(t.Context())
	c := p.Command
	c.Line, c.Output = "printf half >a; echo started; exec sleep 600", func(string) { cancel() }
	result, err := Run(ctx, c)
	if !errors.Is(err, context.Canceled) || result.Output != "started\n" || result.TimedOut {
		t.Errorf("got %+v, %v", result, err)
	}
	wantChanges(t, result)
	if _, err := Run(ctx, c); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
	p.prints("cat a", "old")
}

func TestAKilledCommandChangesNothing(t *testing.T) {
	p := newProject(t, files{"a": "old"})
	wantChanges(t, p.fails("printf half >a; kill -9 $$"))
	wantChanges(t, p.fails("sh -c 'printf half >a; kill -9 $$'; exit $?"))
	wantChanges(t, p.fails("printf fixed >a; exit 1"), `a: "old" -> "fixed"`)
}

func TestAFloodIsEnded(t *testing.T) {
	override(t, &floodLimit, 2<<20)
	p := newProject(t, nil)
	streamed := 0
	p.Output = func(text string) { streamed += len(text) }
	result := p.fails("echo first; : >made; yes héron")
	wantList(t, result.Notes, "The command was ended after 2 MiB of output.")
	wantChanges(t, result)
	if result.TimedOut || !strings.HasPrefix(result.Output, "first\n") || len(result.Output) > 8300 || streamed > streamLimit+100<<10 {
		t.Errorf("timed out: %v; kept %d bytes, streamed %d", result.TimedOut, len(result.Output), streamed)
	}
}

func keys(values ...string) *secret.Masker {
	masker := &secret.Masker{}
	masker.LearnKeys(values...)
	return masker
}

func TestOutputIsTheSamePlainTextHoweverItArrives(t *testing.T) {
	long := strings.Repeat("é", maxLine)
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m \x1b]0;title\x07\x1b]8;;x\x1b\\link\x1b(B\n": "red link\n",
		"10%\r100%\r\nnext\r\n":     "100%\nnext\n",
		"caf\xe9 \x00\x07\u009bé\t": "caf\ufffd é\t",
		"key=sk-made-up-1; none":    keys("sk-made-up-1").Mask("key=sk-made-up-1") + "; none",
		long:                        long,
	} {
		for _, size := range []int{1, 3, len(raw)} {
			var streamed strings.Builder
			out := newOutput(strings.Clone, keys("sk-made-up-1", "none", ""), func(text string) { streamed.WriteString(text) })
			for rest := raw; rest != ""; rest = rest[min(size, len(rest)):] {
				fmt.Fprint(out, rest[:min(size, len(rest))])
			}
			if kept := out.excerpt(0); streamed.String() != want || !utf8.ValidString(kept) || raw != long && kept != want {
				t.Errorf("%.40q in pieces of %d gave %.40q", raw, size, kept)
			}
		}
	}
}

func TestLongOutputKeepsWholeLinesAtBothEnds(t *testing.T) {
	out := newOutput(strings.Clone, nil, nil)
	for n := range 10_000 {
		fmt.Fprintf(out, "line %04d\n", n)
	}
	got := out.excerpt(0)
	if !strings.HasPrefix(got, "line 0000\n") || !strings.HasSuffix(got, "line 9999\n") ||
		!strings.Contains(got, "line 0306\n[lines 308-9489 are left out]\nline 9489\n") {
		t.Errorf("got %q", got)
	}
}

func TestTheEnvironmentHoldsNoKey(t *testing.T) {
	p := newProject(t, nil)
	p.Keys = []string{"sk-made-up-value", "tiny", ""}
	for name, value := range map[string]string{
		"AGENTLS_API_KEY": "x", "OPENAI_API_KEY": "x", "HEADER": "Bearer sk-made-up-value", "SHORT": "tiny", "KEPT": "tiny.txt", "EMPTY": "",
	} {
		t.Setenv(name, value)
	}
	p.prints("env | grep -E '^(AGENTLS_.*|OPENAI_API_KEY|HEADER|SHORT|KEPT|EMPTY)=' | sort", "EMPTY=\nKEPT=tiny.txt\n")
}

// FuzzOutput checks that what a command prints becomes plain text, however it is split into writes.
func FuzzOutput(f *testing.F) {
	f.Add("\x1b[1ma\x1b]0;title\a\rb é made-up-key-1\r\n\xff", uint8(3))
	f.Fuzz(func(t *testing.T, printed string, size uint8) {
		read := func(size int) string {
			out := newOutput(func(text string) string { return text }, keys("made-up-key-1"), nil)
			for piece := range slices.Chunk([]byte(printed), size) {
				_, _ = out.Write(piece)
			}
			return out.excerpt(0)
		}
		whole, split := read(len(printed)+1), read(int(size)+1)
		if len(printed) < maxLine && whole != split || !utf8.ValidString(split) || strings.ContainsAny(split, "\x1b\r\x00") || strings.Contains(whole, "made-up-key-1") {
			t.Errorf("%q gives %q, and in pieces %q", printed, whole, split)
		}
	})
}
