//go:build unix

package brief

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

func TestADiffHasWhatTheUserChangedAndNothingPrivate(t *testing.T) {
	root := workspace.Canonical(t.TempDir())
	for name, value := range map[string]string{"HOME": t.TempDir(), "GIT_AUTHOR_NAME": "t", "GIT_COMMITTER_NAME": "t", "EMAIL": "t@example.com"} {
		t.Setenv(name, value)
	}
	sh := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = root
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	buffers := map[string]string{}
	check := func(root, mention string, budget int, want, unwanted []string) {
		t.Helper()
		files := &tool.Files{
			Stage:    workspace.NewStage(workspace.Project{Root: root, Buffers: func() map[string]string { return buffers }}),
			Excluded: workspace.NewExclusions(root, []string{"private/"}), Seen: &tool.Seen{}, Budget: &tool.Budget{Result: budget},
		}
		files.Secrets = files.Stage.FindSecrets(files.Excluded)
		notices := ""
		message, _ := Gather(t.Context(), files, func(e event.Event) { notices += "notice: " + e.Text + "\n" }, Request{Prompt: "Look at " + mention + "."})
		got := message.Text + notices
		for _, text := range append(want, unwanted...) {
			if isWanted := len(want) > 0; strings.Contains(got, text) != isWanted || len(message.Text) > budget {
				t.Errorf("%s: wrong about %q, or too long:\n%s", mention, text, got)
			}
			want = want[min(1, len(want)):]
		}
	}

	sh("mkdir private web; echo API_TOKEN=" + token + " >.env; echo 'key = \"" + token + "\"' >old.py; echo plan >private/a; seq 9 >web/a; seq 5 >moved; echo 1 >open")
	check(root, "@diff", 4000, []string{"notice: @diff is not attached: the project is not in a git repository"}, nil)
	sh("git init -q --template= -b main")
	check(root, "@diff", 4000, []string{"new file mode", "notice: There is no commit yet"}, []string{token})
	check(root, "@diff:main", 4000, []string{"notice: @diff:main is not attached: there is no commit yet"}, nil)
	sh("git add .; git commit -qm first; git clone -q . sub; git submodule add -q ./sub sub; git commit -qm sub")
	check(root, "@diff", 4000, []string{"there are no such changes"}, nil)
	sh(`git checkout -qb topic; echo branch >b; git add b; git commit -qm b; git checkout -q main; echo later >c; git add c; git commit -qm c; git checkout -q topic
		echo API_TOKEN=other-made-up-value >.env; echo takeover >private/a; rm old.py; echo staged >>web/a; git add web; echo unstaged >>web/a
		git mv moved renamed; echo untracked >new; echo inner >>sub/open; ln -s private/a link; printf '\0' >binary; echo '*.log' >.gitignore; echo noise >a.log
		echo '* filter=x diff=x' >.gitattributes; touch b
		for key in filter.x.clean filter.x.process diff.x.textconv diff.x.command diff.external core.fsmonitor; do git config $key 'touch ran'; done
		git config filter.x.required true`)
	buffers["open"], buffers["b.log"] = "unsaved\r\n", "noise\n"
	check(root, "@diff", 4000,
		[]string{"+staged\n+unstaged\n", "+untracked", "-1\n+unsaved\n", "rename from moved", `-key = "[masked secret`, "+++ b/sub/open", "b/binary differ",
			"notice: @diff is not whole. Left out (a link or a folder): link. Left out (private): .env, private/a."},
		[]string{token, "made-up-value", "takeover", "noise", "+branch"})
	check(root, "@diff:main", 4000, []string{"+branch", "+unstaged"}, []string{"later"})
	check(root, "@diff:HEAD~2", 4000, []string{"+branch", "b/.gitmodules"}, nil)
	check(root, "@diff:topic...main", 4000, []string{"+later"}, []string{"branch", "unstaged"})
	check(root, "@diff:--output=ran", 4000, []string{`git knows no commit or branch "--output=ran"`}, nil)
	check(root+"/web", "@diff", 4000, []string{"--- a/a\n"}, []string{"untracked", "inner"})
	sh("seq 3000 >generated; seq 2 4000 >more")
	check(root, "@diff", 4000, []string{"+unstaged", "(only the end): generated", "(no room): more"}, nil)
	notebook := func(source, picture string) string {
		return `{"nbformat": 4, "cells": [{"cell_type": "code", "id": "a", "source": "` + source +
			`", "outputs": [{"output_type": "display_data", "data": {"image/png": "` + strings.Repeat(picture, 300_000) + `"}}]}]}`
	}
	if err := os.WriteFile(root+"/web/n.ipynb", []byte(notebook("y = 2", "QUJD")), 0o644); err != nil {
		t.Fatal(err)
	}
	sh("rm .gitattributes; git -c core.fsmonitor=false add web; git -c core.fsmonitor=false commit -qm notebook")
	buffers["n.ipynb"] = notebook("y = 7", "WFla")
	check(root+"/web", "@diff", 4000, []string{"-y = 2\n+y = 7\n"}, []string{"QUJD", "WFla", "n.ipynb."})
	buffers["n.ipynb"] = notebook("y = 2", "WFla")
	check(root+"/web", "@diff", 4000, []string{"cells do not show): n.ipynb."}, []string{"QUJD", "WFla"})
	if _, err := os.Stat(root + "/ran"); err == nil {
		t.Error("a program of the repository's settings has run")
	}
}
