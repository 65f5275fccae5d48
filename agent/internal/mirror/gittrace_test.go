//go:build unix

package mirror

import (
	"slices"
	"testing"
)

func TestGitsThatRunAtOnceAreToldApart(t *testing.T) {
	p := newProject(t, files{"a": "one\n"})
	p.commit()
	result := p.run("for i in $(seq 40); do git diff -R | git apply; done")
	if want := []string{"diff", "other"}; !slices.Equal(result.GitInProject(), want) {
		t.Errorf("git ran %v, want %v", result.Git, want)
	}
}

func TestResetGitTakesAwayWhatCommandsDidToTheRepository(t *testing.T) {
	p := newProject(t, files{"a": "one\n"})
	p.commit()
	const state = "git log --all --oneline --decorate; git status -sb; git stash list"
	before := p.succeeds(state).Output
	p.succeeds("git checkout -qb topic/x && git rm -q --cached a && git commit -qm second && git stash -qu && git pack-refs --all")
	ResetGit(p.Root, p.Session)
	if after := p.succeeds(state).Output; after != before {
		t.Errorf("got\n%s\nwant\n%s", after, before)
	}
}
