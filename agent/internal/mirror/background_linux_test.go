package mirror

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
)

// start starts a line in the background, and waits until it has printed a text.
func (p *project) start(line, ready string) *Process {
	p.t.Helper()
	if p.Background == nil {
		p.Background = &Background{}
		p.t.Cleanup(p.Background.Close)
	}
	p.Line = line
	process, err := Start(p.t.Context(), p.Command)
	must(p.t, err)
	p.await(process, ready)
	return process
}

func (p *project) await(process *Process, text string) {
	p.t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for {
		ended, printed := process.Ended(), process.Output.Since(0).Text()
		if strings.Contains(printed, text) {
			return
		}
		if ended || time.Now().After(deadline) {
			p.t.Fatalf("it printed %q, want %q", printed, text)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestWhatAProcessWritesJoinsNoProposal(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "old", "b": "b"})
		process := p.start("printf half >a; rm b; echo 1 >log; echo ready; until test -e $TMPDIR/go; do sleep 0.01; done; "+
			"echo 2 >>log; rm $TMPDIR/go; until test -e last; do sleep 0.01; done; printf late >a; echo done; sleep 600", "ready")
		result := p.prints("touch $TMPDIR/go; while test -e $TMPDIR/go; do sleep 0.01; done; cat a b log; printf c >c", "oldb1\n2\n")
		wantChanges(t, result, `c: absent -> "c"`)
		undone, made := p.Background.TakeWrites()
		wantList(t, undone, "a", "b")
		wantList(t, made, "log")

		p.stage("last", "")
		must(t, Sync(t.Context(), p.Command))
		p.await(process, "done")
		p.Background.Close()
		p.Background = nil
		wantChanges(t, p.prints("cat a; ls", "olda\nb\nlast\n"))
	})
}

func TestAWatcherSeesOnlyRealEditsAndKeepsItsFile(t *testing.T) {
	p := newProject(t, files{"a": "old"})
	p.stage("a", "first")
	process := p.start("exec 3<a; echo ready; until test -e go; do sleep 0.01; done; cat <&3; sleep 600", "ready")
	p.prints("stat -c %y a", p.run("stat -c %y a").Output)
	p.stage("a", "two")
	must(t, Sync(t.Context(), p.Command))
	p.stage("go", "")
	must(t, Sync(t.Context(), p.Command))
	p.await(process, "ready\ntwo")
}

func TestGuardOnLayersBesideAProcess(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		override(t, &layerSize, size{1, 1 << 20})
		p := newProject(t, files{".gitignore": "deps/\n", "deps/a": "a", "deps/b": "b", "deps/c": "c"})
		process := p.start("cat deps/a; until test -e deps/new; do sleep 0.01; done; printf B >>deps/b; cat deps/a; sleep 600", "a")
		p.prints("cat deps/[bc]; printf A >deps/a; touch deps/new", "bc")
		p.await(process, "aA")
		p.stage("deps/c", "C")
		p.prints("cat deps/[abc]", "AbBC")
	})
}

func TestAMirrorWithProcessesIsNotEvicted(t *testing.T) {
	p := newProject(t, files{"a": "a"})
	process := p.start("echo ready; sleep 600", "ready")
	must(t, Clean())
	p.prints("cat a", "a")
	if process.Ended() {
		t.Error("the process has lost its mirror")
	}
}

// A process that still runs can put a link in the place of a folder that has just been checked.
func TestGuardOnALinkThatComesDuringASync(t *testing.T) {
	p := newProject(t, files{"dir/a": "a", "../outside/a": "theirs"})
	p.run("true")
	m, err := claim(t.Context(), p.Root, p.Session)
	must(t, err)
	defer m.close()
	outside := filepath.Join(p.home, "outside")
	must(t, m.makeFolder("dir"))
	must(t, m.files.RemoveAll("dir"))
	must(t, m.files.Symlink(outside, "dir"))
	_, writeErr := m.write("dir/a", []byte("ours"), 0o644, time.Now())
	_, readErr := (&effects{mirror: m}).read("dir/a", stamp{Mode: 0o644})
	raw, err := os.ReadFile(filepath.Join(outside, "a"))
	if writeErr == nil || readErr == nil || string(raw) != "theirs" {
		t.Errorf("writing gave %v and reading %v; the file holds %q, %v", writeErr, readErr, raw, err)
	}
}
