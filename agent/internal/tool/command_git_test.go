//go:build unix

package tool

import (
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
)

func TestACommitInTheMirrorIsProposedAndGitIsNeverLost(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	f := committedFiles(t, map[string]string{"a": "one\n", "commit.sh": "git commit -q --allow-empty -m 'By a script'\n"})
	shell(t, f, "git config --remove-section user && git config user.useConfigOnly true && git config commit.gpgSign true")
	c := newCommands(f)
	var proposed string
	var lost []string
	c.ProposeCommit, c.Ran = func(message string) { proposed = message }, func(check evidence.Check) { lost = check.Lost }
	const commit = "git commit -q --allow-empty "
	for _, step := range []struct {
		line, proposed, note string
		lost                 bool
	}{
		{commit + "-F - <<'END'\nSubject\n\n#1 is mended.\nEND", "Subject\n\n#1 is mended.", "is now proposed", false},
		{commit + "--amend -m Amended; git commit -m 'Has no change'", "Amended", "is now proposed", false},
		{"sh commit.sh", "By a script", "is now proposed", false},
		{commit + "-m Packed && git repack -qd", "Packed", "is now proposed", false},
		{commit + "-m Temporary && git reset -q HEAD~", "", "ran on a copy", false},
		{"git tag v1 && git checkout -qb topic", "", "ran on a copy", false},
		{"cd $(mktemp -d) && git init -q && git -c user.name=t -c user.email=t@example.com commit --allow-empty -qm Elsewhere", "", "status 0", false},
		{`git checkout -- a && printf '\0' >one.bin`, "", "not kept: changes to binary", false},
		{`git config core.hooksPath .husky && printf '\0' >two.bin`, "", "ran on a copy", true},
	} {
		proposed = ""
		report, _, err := c.Run(t.Context(), step.line, false)
		if err != nil || proposed != step.proposed || !strings.Contains(report, step.note) || len(lost) > 0 != step.lost || strings.Contains(strings.Join(lost, ""), ".git") {
			t.Errorf("%s: proposed %q, lost %q, %v\n%s", step.line, proposed, lost, err, report)
		}
	}
}
