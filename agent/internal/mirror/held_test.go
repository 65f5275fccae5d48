//go:build unix

package mirror

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

// A shell stands in for a server.
type shell struct {
	*Held
	p    *project
	in   io.Writer
	out  *bufio.Reader
	stop func()
}

func (p *project) hold() *shell {
	h, err := Hold(p.Root, "a/server")
	must(p.t, err)
	return &shell{Held: h, p: p}
}

func (s *shell) start() {
	from, to := io.Pipe()
	process, err := s.Start(s.p.t.Context(), Launch{Line: "sh", Output: to, Stderr: io.Discard})
	must(s.p.t, err)
	s.in, s.out, s.stop = process.Stdin, bufio.NewReader(from), process.Stop
	s.p.t.Cleanup(s.stop)
}

func (s *shell) prints(line, want string) {
	s.p.t.Helper()
	fmt.Fprintf(s.in, "echo $(%s)\n", line)
	if got, _ := s.out.ReadString('\n'); strings.TrimSpace(got) != want {
		s.p.t.Errorf("%s printed %q, want %q", line, got, want)
	}
}

func (s *shell) syncs(want string) {
	s.p.t.Helper()
	delta, err := s.Sync(s.p.t.Context(), s.p.Command)
	must(s.p.t, err)
	if got := fmt.Sprint(delta); want != "" && got != want {
		s.p.t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHeldMirrorFollowsTheProjectWhileAServerRuns(t *testing.T) {
	override(t, &layerSize, size{1, 1 << 20})
	for _, kind := range []string{"", "landlock"} {
		t.Run("sandbox "+kind, func(t *testing.T) {
			t.Setenv("AGENTLS_SANDBOX", kind)
			p := newProject(t, files{
				"a": "1", "b": "1", "c": "1", ".env": "KEY=1", ".gitignore": "node_modules\n",
				"node_modules/x/1": "1", "node_modules/x/2": "1", "node_modules/x/3": "1",
			})
			s := p.hold()
			defer s.Release()
			s.syncs("")
			s.start()
			defer func() { s.stop() }()
			s.prints("cat a .env node_modules/x/1; echo; pwd", "11 "+s.Dir())
			s.syncs("{[] [] [] false}")

			p.write(files{"a": "2", "dir/new": "2"})
			p.Overlay = map[string][]byte{"b": nil, "c": []byte("1")}
			s.syncs("{[dir dir/new] [a] [b] false}")
			s.prints("cat a b dir/new", "22")

			s.prints("echo 3 >a; rm -r dir; echo 3 >stray", "")
			s.syncs("{[dir dir/new] [a] [stray] false}")
			s.prints("cat a dir/new stray", "22")

			s.prints("echo 3 >node_modules/x/1", "")
			s.syncs("")
			s.prints("cat node_modules/x/1", "1")

			p.write(files{"node_modules/y/1": "4"})
			if delta, err := s.Sync(t.Context(), p.Command); err != nil || !delta.Restart {
				t.Errorf("an install gave %v, %v", delta, err)
			}
			s.stop()
			s.start()
			s.prints("cat node_modules/y/1", "4")
		})
	}
}

func TestAHeldMirrorIsReusedButNotShared(t *testing.T) {
	p := newProject(t, files{"a": "1"})
	first, second := p.hold(), p.hold()
	first.syncs("{[a] [] [] false}")
	second.syncs("{[a] [] [] false}")
	second.Release()
	must(t, Clean())
	p.prints("cat a", "1")
	if _, err := os.Stat(first.m.tree); err != nil {
		t.Errorf("a held mirror was removed: %v", err)
	}
	first.Release()
	again := p.hold()
	defer again.Release()
	again.syncs("{[] [] [] false}")
}
