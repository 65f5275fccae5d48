package mirror

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/git"
)

// A commit that a command makes stays in the mirror, and only its message is of use. That is read from git's files:
// to run git there would carry out whatever settings the command has planted.

// These start the phrases in Result.Lost that tell of a change to a repository.
const (
	LostGit    = "a commit or other change to "
	lostCommit = "a commit with the message "
)

const maxMessage = 64 << 10

// TakeGit removes from Lost what the command did to the project's repository. It reports whether there was
// anything, and gives the message of the commit that the command left at HEAD, if it made one.
func (r *Result) TakeGit() (changed bool, message string) {
	r.Lost = slices.DeleteFunc(r.Lost, func(phrase string) bool {
		text, committed := strings.CutPrefix(phrase, lostCommit)
		if committed {
			message = text
		}
		ofGit := committed || strings.HasPrefix(phrase, LostGit)
		changed = changed || ofGit
		return ofGit
	})
	return changed, message
}

// planCommits gives the settings of git with which a commit in the project's repository succeeds in the sandbox,
// where the keys for signing are hidden and the user's name may be, and leaves its traces. Other repositories,
// such as those that tests make, keep their own settings.
func (m *mirror) planCommits(spec *sandbox.Spec) (settings []string, err error) {
	repository, found := git.At(m.root)
	if !found {
		return nil, nil
	}
	name, email := repository.Identity(context.Background())
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ")
	file, err := m.lend(spec, "gitconfig", fmt.Appendf(nil,
		"[user]\nname = \"%s\"\nemail = \"%s\"\n[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n"+
			"[core]\nlogAllRefUpdates = true\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
		quoted.Replace(cmp.Or(name, "agentls")), quoted.Replace(cmp.Or(email, "agentls@localhost"))))
	condition := "includeIf.gitdir:" + patternSpecial.ReplaceAllString(filepath.ToSlash(spec.Dir), `\$0`) + "/.git"
	return []string{condition + ".path", file, condition + "/.path", file}, err
}

// commitEntry matches the line in HEAD's log for a commit that has changes of its own. It captures the id.
var commitEntry = regexp.MustCompile(`(?m)^\w+ (\w+) [^\t\n]*\t(?:commit(?: \((?:initial|amend)\))?|revert|cherry-pick): .*$`)

// noteCommits adds to fingerprints the last commit of the repository in a folder, and those of its submodules.
// Each is a line that tells it from any other, and then its message if it is still at HEAD.
func (m *mirror) noteCommits(fingerprints map[string]string, dir string) {
	for _, pattern := range []string{"HEAD", "modules/*/HEAD", "modules/*/*/HEAD"} {
		heads, _ := fs.Glob(m.files.FS(), patternSpecial.ReplaceAllString(dir, `\$0`)+"/"+pattern) // The patterns are well formed.
		for _, head := range heads {
			fingerprints[head] = m.lastCommit(path.Dir(head))
		}
	}
}

func (m *mirror) lastCommit(dir string) string {
	draft := func() string { return string(m.readEnd(dir+"/COMMIT_EDITMSG", maxMessage)) }
	if m.isFolder(dir + "/reftable") { // Its log is not text. changedFolders takes a draft only if the refs have changed too.
		written, _ := m.stat(dir + "/COMMIT_EDITMSG")
		return fmt.Sprintln(written.Modified) + draft()
	}
	log := strings.TrimSpace(string(m.readEnd(dir+"/logs/HEAD", maxMessage)))
	entries := commitEntry.FindAllStringSubmatch(log, -1)
	if entries == nil {
		return ""
	}
	entry, id := entries[len(entries)-1][0], entries[len(entries)-1][1]
	if last := strings.Fields(log[strings.LastIndexByte(log, '\n')+1:]); len(last) < 2 || last[1] != id || len(id) < 40 {
		return entry
	}
	for _, objects := range []string{dir + "/objects", dir + "/common/objects"} {
		object, err := zlib.NewReader(bytes.NewReader(m.readEnd(path.Join(objects, id[:2], id[2:]), maxTextSize)))
		if err == nil {
			raw, _ := io.ReadAll(io.LimitReader(object, maxMessage))
			_, message, _ := strings.Cut(string(raw), "\n\n")
			return entry + "\n" + message
		}
	}
	return entry + "\n" + draft() // The command has packed it.
}

// readEnd gives up to limit bytes from the end of a regular file of the tree, or nil.
func (m *mirror) readEnd(name string, limit int64) []byte {
	s, err := m.stat(name)
	if err != nil || !s.Mode.IsRegular() {
		return nil
	}
	file, err := m.files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	raw, _ := io.ReadAll(io.NewSectionReader(file, max(0, s.Size-limit), limit))
	return raw
}

// newMessage gives the message of a commit, as noteCommits has it, unless that commit was there before.
func newMessage(before, after string) string {
	old, _, _ := strings.Cut(before, "\n")
	entry, message, _ := strings.Cut(after, "\n")
	if entry == old {
		return ""
	}
	return strings.TrimSpace(strings.ToValidUTF8(message, "\uFFFD"))
}
