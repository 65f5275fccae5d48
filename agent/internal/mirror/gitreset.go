package mirror

import (
	"io/fs"
	"os"
	"slices"
)

const resetGitFile = "reset-git" // in a slot, until the next sync

// ResetGit has a session's next command find git as the project has it, without the commits, branches and stashes
// of earlier commands. It does not wait for one that runs.
func ResetGit(root, session string) {
	if s, found := slotOf(root, session); found {
		_ = os.WriteFile(s.path(resetGitFile), nil, 0o600) // At worst, the commands go on seeing their own commits.
	}
}

// resetGit does what ResetGit has asked for, if anything. The objects that commands have made stay.
func (m *mirror) resetGit(s *survey) error {
	if _, err := os.Stat(m.dir.path(resetGitFile)); err != nil {
		return nil
	}
	for _, src := range s.sources {
		if !isGit(src.name) || isObjectStore(src.name) {
			continue
		}
		if now, _ := m.stat(src.name); now != m.entries[src.name].Copy {
			m.forget(src.name)
			if err := m.copy(src, s, false); err != nil {
				return err
			}
		}
		if !src.stamp.Mode.IsDir() {
			continue
		}
		children, _ := fs.ReadDir(m.files.FS(), src.name)
		children = slices.DeleteFunc(children, func(c fs.DirEntry) bool { return m.entries[src.name+"/"+c.Name()] != entry{} })
		for _, made := range children {
			if err := m.remove(src.name + "/" + made.Name()); err != nil {
				return err
			}
		}
	}
	return os.Remove(m.dir.path(resetGitFile))
}
