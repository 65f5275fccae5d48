package tool

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

// gitNotes tells the model what became of a command's changes to the repository, and takes those out of
// result.Lost that the user must not repeat.
func (c *Commands) gitNotes(result *mirror.Result) (notes []string) {
	at := slices.IndexFunc(result.Lost, func(effect string) bool { return strings.HasPrefix(effect, mirror.LostGit) })
	if at >= 0 && gitRewrote(*result) {
		// The user must not be told to run it again, since in their repository it would destroy uncommitted work.
		result.Lost = slices.Delete(result.Lost, at, at+1)
		notes = append(notes, "This ran on a copy, so the user's repository is as it was.")
		c.Events.Notice("Git ran on a copy, so your repository is as it was.")
	}
	return notes
}

// committedFile matches a command that prints a file from a commit, as in git show HEAD:name.
var committedFile = regexp.MustCompile(`\bgit\b[^;|&\n]*\b(?:show|cat-file|blame|annotate)\b[^;|&\n]*`)

// checkPrivate refuses a line that has git print an excluded file, which the mirror cannot hide.
func (c *Commands) checkPrivate(line string) error {
	for _, command := range committedFile.FindAllString(line, -1) {
		for word := range strings.FieldsSeq(command) {
			_, name, found := strings.Cut(strings.Trim(word, `"')`), ":")
			if !found && !strings.Contains(command, " show ") {
				name, found = word, true
			}
			if found && word[0] != '-' && c.Files.Excluded.Match(path.Clean(strings.Trim(name, `"'`)), false) {
				return excludedError(name)
			}
		}
	}
	return nil
}
