//go:build unix

package commit

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "agentls-commit")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{
		"HOME": home, "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "t", "GIT_COMMITTER_NAME": "t", "EMAIL": "t@example.com",
		"GIT_INDEX_FILE": filepath.Join(home, "other"), "GIT_DIR": home, // As a hook that starts agentls has them.
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

// project is a repository on the branch main, whose first commit has the files f and g with the lines 1 to 9.
type project struct {
	*testing.T
	top     string
	stage   *workspace.Stage
	buffers map[string]string
}

func newProject(t *testing.T, setup string) *project {
	t.Parallel()
	p := &project{T: t, top: workspace.Canonical(t.TempDir()), buffers: map[string]string{}}
	p.sh("git init -q --template= -b main; seq 9 >f; seq 9 >g; git add .; git commit -qm first\n" + setup)
	return p.at(".")
}

func (p *project) at(root string) *project {
	p.stage = workspace.NewStage(workspace.Project{Root: filepath.Join(p.top, root), Buffers: func() map[string]string { return p.buffers }})
	return p
}

func (p *project) sh(script string) string {
	p.Helper()
	const helpers = `unset GIT_DIR GIT_INDEX_FILE
		swap() { LC_ALL=C sed "s/^$2/$3/" "$1" >.swap && cat .swap >"$1" && rm .swap; }
		hook() { mkdir -p .git/hooks && printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1 && chmod +x .git/hooks/$1; }
	`
	cmd := exec.Command("sh", "-ec", helpers+script)
	cmd.Dir = p.top
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// play takes steps: "edit FILE OLD NEW", "write FILE TEXT", "move FROM TO", "delete FILE", "accept", "commit", or "$ SCRIPT".
func (p *project) play(steps ...string) {
	p.Helper()
	for _, step := range steps {
		var err error
		switch ctx, w := p.Context(), strings.Split(step, " "); w[0] {
		case "$":
			p.sh(step[2:])
		case "edit":
			err = p.stage.Update(ctx, w[1], func(text string, _ bool) (string, error) { return strings.Replace(text, w[2], w[3], 1), nil })
		case "write":
			err = p.stage.Update(ctx, w[1], func(string, bool) (string, error) { return w[2], nil })
		case "move":
			err = p.stage.Move(ctx, w[1], w[2])
		case "delete":
			err = p.stage.Delete(ctx, w[1])
		case "accept":
			err = p.stage.Accept(nil, p.apply)
		case "commit":
			_, err = Make(ctx, p.stage, "earlier")
		}
		if err != nil {
			p.Fatalf("%s: %v", step, err)
		}
	}
}

func (p *project) apply(c workspace.Change) error {
	if _, open := p.buffers[c.Path]; open {
		p.buffers[c.Path] = c.After
		return nil
	}
	return p.stage.Save(c)
}

// state sums up the last commit, what is staged, and what is not, each by its files and changed lines.
func (p *project) state() string {
	p.Helper()
	out := p.sh(`part() { "$@" --format= -M --name-status; "$@" --format= -M -U0 | LC_ALL=C grep -a '^[-+][^-+]' || true; }
		git config core.quotePath false
		part git show; echo '|'; part git diff --cached; echo '|'; part git diff; git ls-files -o --exclude-standard`)
	return strings.Join(strings.Fields(strings.ReplaceAll(out, "\r", `\r`)), " ")
}

func (p *project) commits(want string) (report string) {
	p.Helper()
	report, err := Make(p.Context(), p.stage, "Change it")
	if got := p.state(); err != nil || got != want {
		p.Errorf("got %q (%v)\nwant %q", got, err, want)
	}
	return report
}

func TestACommitHasTheAcceptedHunksAlone(t *testing.T) {
	for name, c := range map[string]struct {
		setup string
		steps []string
		want  string // the commit | staged | unstaged
	}{
		"the user's changes in the same file and another": {
			"swap f 1 staged; swap g 1 other; git add .; swap f 9 unstaged; echo u >untracked",
			[]string{"edit f 5 five", "accept", "edit g 5 pending", "$ swap f 3 later"},
			"M f -5 +five | M f M g -1 +staged -1 +other | M f -3 +later -9 +unstaged untracked",
		},
		"accepts that build on each other": {
			"swap f 9 mine", []string{"edit f 5 five", "edit f 1 one", "accept", "edit f five FIVE", "accept"}, "M f -1 +one -5 +FIVE | | M f -9 +mine",
		},
		"only what is not committed yet": {
			"", []string{"edit f 5 five", "accept", "commit", "$ swap f five mine", "edit f 1 one", "accept"}, "M f -1 +one | | M f -five +mine",
		},
		"after a commit by hand": {
			"", []string{"edit f 5 five", "accept", "$ git commit -qam hand", "edit f five FIVE", "accept"}, "M f -five +FIVE | |",
		},
		"after a reset":       {"", []string{"edit f 5 five", "accept", "commit", "$ git reset -q --soft HEAD~"}, "M f -5 +five | |"},
		"a hunk taken back":   {"", []string{"edit f 5 five", "edit f 1 one", "accept", "$ swap f five 5"}, "M f -1 +one | |"},
		"a hunk made by hand": {"", []string{"edit f 5 five", "$ swap f 5 five"}, "M f -5 +five | |"},
		"create, delete and move": {
			"swap f 1 staged; git add f; swap f 9 mine; echo x >d; git add d; git commit -qm d d",
			[]string{"write dir/new a\n", "delete d", "edit f 5 five", "move f h", "accept", "$ echo mine >>dir/new"},
			"D d A dir/new R076 f h -x +a -5 +five | M h -1 +staged | M dir/new M h +mine -9 +mine",
		},
		"a copy of a file that only the hunks changed": {
			"echo a >g; git commit -qam g", []string{"edit g a b", "write n b\n", "accept"}, "M g A n -a +b +b | |",
		},
		"a copy without the user's lines": {"echo a >g; git commit -qam g; echo mine >>g", []string{"write n a\n", "accept"}, "A n +a | | M g +mine"},
		"the user's edit in another file": {"swap g 5 five", []string{"edit f 5 five", "accept"}, "M f -5 +five | | M g -5 +five"},
		"a file edited and then deleted": {
			"echo a >g; git commit -qam g", []string{"edit g a b", "accept", "delete g", "write n x\n", "accept"}, "D g A n -a +x | |",
		},
		"a new file after an untracked one was deleted": {"echo u >u", []string{"delete u", "accept", "write n a\n", "accept"}, "A n +a | |"},
		"a new file that is moved and edited":           {"", []string{"write a x\n", "accept", "move a b", "accept", "edit b x y", "accept"}, "A b +y | |"},
		"a move to the name of a deleted file":          {"echo x >g; git commit -qam g", []string{"delete f", "accept", "move g f", "accept"}, "M f D g -1 -2 -3 -4 -5 -6 -7 -8 -9 +x -x | |"},
		"a new file under a moved one's name":           {"echo x >g; git commit -qam g", []string{"move g h", "accept", "write g y\n", "accept"}, "M g A h -x +y +x | |"},
		"a file deleted and made anew":                  {"echo x >g; git commit -qam g", []string{"delete g", "accept", "write g y\n", "accept"}, "M g -x +y | |"},
		"a move that the user has staged":               {"", []string{"move f h", "accept", "$ git add -A"}, "R100 f h | |"},
		"a file that is intended to be added":           {"", []string{"write n a\n", "accept", "$ git add -N n"}, "A n +a | |"},
		"an ignored file":                               {"echo '*.log' >.gitignore", []string{"write a.log x\n", "edit f 5 five", "accept"}, "M f -5 +five | | .gitignore"},
		"odd names": {
			"seq 3 >':(top)*'; seq 3 >-é; git add .; git commit -qm odd", []string{"edit :(top)* 2 two", "edit -é 2 zwei", "accept"},
			"M -é M :(top)* -2 +zwei -2 +two | |",
		},
		"autocrlf": {
			"git config core.autocrlf true; rm f; git checkout -q f; swap f 9 mine", []string{"edit f 5 five", "accept"}, "M f -5 +five | | M f -9 +mine",
		},
		"CRLF that was committed before autocrlf": {
			`printf 'a\r\nb\r\n' >f; git commit -qam crlf; git config core.autocrlf true`, []string{"edit f b c", "accept"}, `M f -b\r +c\r | |`,
		},
		"a BOM": {`printf '\357\273\277a\nb\n' >f; git commit -qam bom`, []string{"edit f a c", "accept"}, "M f -\ufeffa +\ufeffc | |"},
		"UTF-16 in the work tree": {
			"echo 'f working-tree-encoding=UTF-16' >.gitattributes; rm f; git checkout -q f", []string{"edit f 5 five", "accept"}, "M f -5 +five | | .gitattributes",
		},
		"filters both ways": {
			`git config filter.r.clean 'tr 1-9 a-i'; git config filter.r.smudge 'tr a-i 1-9'; echo 'f filter=r' >.gitattributes
			git add --renormalize .; git add .; git commit -qm filter; swap f 9 8`, []string{"edit f 5 55", "accept"}, "M f -e +ee | | M f -i +h",
		},
		"a filter that only cleans": {
			`git config filter.r.clean 'tr 1-9 a-i'; echo 'f filter=r' >.gitattributes; git add --renormalize .; git add .; git commit -qm filter`,
			[]string{"edit f 5 55", "accept"}, "M f -e +ee | |",
		},
		"an unborn branch": {"rm -rf .git; git init -q; echo x >g; git add g", []string{"write n a\n", "accept"}, "A n +a | A g +x | f"},
		"a hook that stashes, as pre-commit does": {
			`swap f 9 mine; echo n >n; git add n; hook pre-commit 'git diff >.git/p; git checkout -- .; grep -q five f && ! grep -q mine f && git apply .git/p'`,
			[]string{"edit f 5 five", "accept"}, "M f -5 +five | A n +n | M f -9 +mine",
		},
		"a hook that reformats, as lint-staged does": {
			`swap f 1 staged; git add f; hook pre-commit 'git diff >.git/p; git checkout -- .; sed s/five/FIVE/ f >t; mv t f; git add f; git apply -C1 .git/p'`,
			[]string{"edit f 5 five", "accept"}, "M f -5 +FIVE | M f -1 +staged |",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.setup)
			p.play(c.steps...)
			p.commits(c.want)
		})
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	const diverge = "git checkout -qb other; swap g 1 a; git commit -qam a; git checkout -q main; swap g 1 b; git commit -qam b; "
	for want, steps := range map[string][]string{
		"refused the commit:\nno way":                          {"$ hook commit-msg 'echo no way; exit 1'"},
		"f was changed while the hooks ran":                    {"$ hook pre-commit 'echo x >>f; git add f; exit 1'"},
		"no terminal":                                          {"$ hook pre-commit 'read x || (: </dev/tty) || { echo no terminal; exit 1; }'"},
		"failed to sign":                                       {"$ git config commit.gpgSign true; git config gpg.program false"},
		"a merge is in progress":                               {"$ git stash -q; " + diverge + "git merge other || git checkout stash -- f"},
		"a rebase is in progress":                              {"$ git stash -q; " + diverge + "git rebase other || git checkout stash -- f"},
		"a cherry-pick is in progress":                         {"$ git stash -q; " + diverge + "git cherry-pick other || git checkout stash -- f"},
		"f: an accepted hunk is mixed":                         {"$ swap f five mine"},
		"g: an accepted hunk is mixed":                         {"$ swap g 3 mine", "edit g mine theirs", "accept"},
		"n: no commit has this file":                           {"$ seq 9 >n", "edit n 5 five", "accept"},
		"you have staged changes to it":                        {"$ swap g 3 mine; git add g", "delete g", "accept"},
		"git has unresolved conflicts in g;":                   {"$ git commit -qam f; swap g 1 a; git stash -q; swap g 1 b; git commit -qam b; ! git stash pop"},
		"does not have u, which the hunks only move":           {"commit", "$ echo u >u", "move u v", "accept"},
		"does not have d, which the hunks only move or delete": {"commit", "$ echo d >d", "delete d", "accept"},
		"n: it may be made from g":                             {"$ swap g 3 mine", "delete g", "accept", "write n MINE\n", "accept"},
		"n: it may be made from u":                             {"$ echo draft >u", "delete u", "write n final\n", "accept"},
		"n: it looks like a copy of f":                         {"write n staged\n2\n3\n4\nfive\n6\n7\nother\n", "accept"},
		"n: it looks like a copy of g":                         {"$ seq 3 >g", "write n 1\n2\n3\n", "accept"},
		"n: it looks like a copy of u":                         {`$ printf 'a\r\nb\r\n' >u`, "write n a\nb\n", "accept"},
		"g: it looks like a copy of u":                         {"$ echo draft >u", "delete u", "edit g 9 draft", "accept"},
		"committed already":                                    {"commit"},
	} {
		t.Run(want, func(t *testing.T) {
			p := newProject(t, "swap f 1 staged; git add f; swap f 9 mine")
			p.play(append([]string{"edit f 5 five", "accept"}, steps...)...)
			const all = "git rev-parse HEAD; cksum .git/index f; ls . .git"
			before := p.sh(all)
			report, err := Make(t.Context(), p.stage, "Change it")
			if after := p.sh(all); err == nil || !strings.Contains(err.Error(), want) || report != "" || after != before {
				t.Errorf("got %q, %v\nbefore:\n%s\nafter:\n%s", report, err, before, after)
			}
		})
	}
}

func TestAHookThatHangsIsInterrupted(t *testing.T) {
	for hook, committed := range map[string]bool{"pre-commit": false, "post-commit": true} {
		t.Run(hook, func(t *testing.T) {
			p := newProject(t, "hook "+hook+` 'trap "touch .git/cleaned; exit 1" INT; touch .git/started; while :; do sleep 0.1; done'`)
			p.play("edit f 5 five", "accept")
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				defer cancel()
				for _, err := os.Stat(p.top + "/.git/started"); err != nil && ctx.Err() == nil; _, err = os.Stat(p.top + "/.git/started") {
					time.Sleep(10 * time.Millisecond)
				}
			}()
			_, err := Make(ctx, p.stage, "Change it")
			if status := p.sh("git status -s"); (status == "") != committed || errors.Is(err, context.Canceled) == committed {
				t.Errorf("got %q, %v", status, err)
			}
		})
	}
}

func TestHunksInAnUnsavedBufferAreCommitted(t *testing.T) {
	p := newProject(t, `printf 'caf\351 = 1\n2\n3\n' >f; git commit -qam latin`)
	p.buffers["f"] = "café = 1\n2\nmine\n"
	p.play("edit f 1 one", "accept")
	if report := p.commits("M f -caf\xe9 = 1 +caf\xe9 = one | | M f -caf\xe9 = one +caf\xe9 = 1"); !strings.Contains(report, "Save f:") {
		t.Errorf("got %q", report)
	}
}

func TestAMoveThatIsLeftOutIsNamed(t *testing.T) {
	p := newProject(t, "echo u >u")
	p.play("move u v", "edit f 5 five", "accept")
	if report := p.commits("M f -5 +five | | v"); !strings.HasSuffix(report, "were not committed before: v.") {
		t.Errorf("got %q", report)
	}
}

func TestAHunkIsCommittedWhileHeadHasItsCommit(t *testing.T) {
	p := newProject(t, "")
	p.play("edit f 5 five", "accept", "commit", "edit g 5 five", "accept")
	for _, step := range []struct {
		script string
		want   int
	}{
		{"git tag made", 1}, {"git reset -q HEAD~", 0}, {"git reset -q made; git pack-refs --all", 1},
		{"git reset -q HEAD~; git pack-refs --all", 0}, {"git update-ref --no-deref HEAD made", 1},
	} {
		p.sh(step.script)
		if got := p.stage.Committed(t.Context(), p.stage.Hunks()); len(got) != step.want {
			t.Errorf("after %s: got %v", step.script, got)
		}
	}
}

func TestModesAndFlagsStay(t *testing.T) {
	p := newProject(t, "chmod +x f; git commit -qam mode; chmod +x g; git add g; git update-index --skip-worktree f")
	p.play("edit f 5 five", "edit g 5 five", "write n a\n", "accept", "$ chmod +x n", "commit")
	got := p.sh("git ls-tree HEAD | cut -c4-6; git ls-files -sv | cut -c1-8")
	if want := "755\n644\n755\nS 100755\nH 100755\nH 100755\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEachKindOfWorkTreeTakesACommit(t *testing.T) {
	const submodule = "git clone -q . sub; git -C sub checkout -q --detach; git submodule add -q ./sub sub; git commit -qm sub; git submodule absorbgitdirs"
	for name, c := range map[string]struct{ setup, root, file, repository, place string }{
		"linked":        {"git worktree add -q linked", "linked", "f", "linked", "on linked"},
		"below the top": {"mkdir web; git mv f web; git commit -qm web", "web", "f", ".", "on main"},
		"submodule":     {submodule, ".", "sub/f", "sub", "on a detached HEAD in sub"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.setup).at(c.root)
			p.play("edit "+c.file+" 5 five", "accept")
			report, err := Make(t.Context(), p.stage, "Change it")
			got := p.sh("cd " + c.repository + "; git status -s; git log -1 --format=%s")
			if err != nil || got != "Change it\n" || !strings.HasSuffix(report, c.place+`: "Change it".`) {
				t.Errorf("got %q, %q, %v", got, report, err)
			}
		})
	}
}

func TestUndoLeavesACommitAlone(t *testing.T) {
	p := newProject(t, "")
	p.play("edit f 5 five", "accept", "commit")
	if err := p.stage.Undo(p.apply); err == nil || !strings.Contains(err.Error(), "git revert") || p.sh("git status -s") != "" {
		t.Errorf("got %v", err)
	}
	p.sh("git reset -q HEAD~")
	if err := p.stage.Undo(p.apply); err != nil || p.sh("git status -s") != "" || !p.stage.HasPending() {
		t.Errorf("after a reset: %v", err)
	}
}
