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
