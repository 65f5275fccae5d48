package guide

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAFoldersInstructionsComeOnceWhenItIsEntered(t *testing.T) {
	s := newSetting(t, map[string]string{
		"AGENTS.md": "root", "a/AGENTS.md": "known", "a/b/agents.MD": "\ufeffinner\r\n", "c/CLAUDE.md": "other", ".gitignore": "build/\n",
		"node_modules/p/AGENTS.md": "foreign", "build/x/AGENTS.md": "foreign", "vendor/AGENTS.md": "foreign", "private/AGENTS.md": "hidden",
	})
	folders := NewFolders(s.files, Instructions(s.files, "a", s.warn), s.warn)
	s.equal(folders.Enter([]string{"main.go", "a/main.go", "", "../home"}), []string{})
	s.equal(folders.Enter([]string{"a/b/new/main.go", "c"}), []string{"Instructions from a/b/agents.MD:\ninner", "Instructions from c/CLAUDE.md:\nother"})
	s.equal(folders.Enter([]string{"a/b/other.go", "node_modules/p/x.js", "build/x/y.js", "vendor/z.go", "private/key"}), []string{})
	s.warned()
}

func TestSkillsAreFoundInAPrompt(t *testing.T) {
	s := newSetting(t, map[string]string{".agents/skills/tag/SKILL.md": "---\nname: tag\ndescription: Tags.\n---\nTag it.\n\nThen push."})
	skills := FindSkills(s.files, s.warn)
	want := []string{"[skill tag, in .agents/skills/tag]\nTag it.\n\nThen push.\n[end of the skill]"}
	s.equal(SkillsIn(skills[0].Prompt("v1")), want)
	s.equal(SkillsIn(skills.Mentioned("Please /tag this")), want)
}

func TestWorktreesShareTheirMemory(t *testing.T) {
	s := newSetting(t, map[string]string{"sub/a.txt": "a"})
	root, linked, impostor := s.files.Stage.Root, s.files.Stage.OnDisk("../linked"), s.files.Stage.OnDisk("../impostor")
	for _, line := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm start", "worktree add -q ../linked"} {
		out, err := exec.Command("git", append([]string{"-C", root}, strings.Fields(line)...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %s", line, out)
		}
	}
	s.write("../impostor/.git", "gitdir: "+root+"/.git/worktrees/linked\n")
	s.write(string(memoryAt(root)), "- From the first.\r\n")
	s.write(string(memoryAt(linked)), "# Mine\n\n- From an earlier release.\n")

	_, err := MemoryOf(linked).Add("New.")
	raw, _ := os.ReadFile(string(MemoryOf(root)))
	s.equal(err, nil)
	s.equal(string(raw), "- From the first.\r\n# Mine\r\n\r\n- From an earlier release.\r\n- New.\r\n")
	s.equal(MemoryOf(linked), memoryAt(root))
	s.equal(MemoryOf(s.files.Stage.OnDisk("../linked/sub")), memoryAt(s.files.Stage.OnDisk("sub")))
	s.equal(MemoryOf(impostor), memoryAt(impostor))
}
