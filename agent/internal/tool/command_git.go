package tool

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/git"
)

// gitNotes proposes a commit that a command made, and tells the model what became of its other changes to the repository.
// It takes those out of result.Lost, and all else if the command worked with git: the user is offered to repeat what is
// in there, and in their repository git could destroy uncommitted work.
func (c *Commands) gitNotes(result *mirror.Result) (notes []string) {
	changed, message := result.TakeGit()
	switch {
	case message != "" && !c.ReadOnly && c.ProposeCommit != nil:
		message = c.Files.Secrets.Mask(message)
		c.ProposeCommit(message)
		subject, _, _ := strings.Cut(message, "\n")
		notes = append(notes, "That commit is in a copy. Its message is now proposed to the user, in place of any earlier one, "+
			"for one new commit of all your changes that they accept, on their branch and with none of their own changes.")
		c.Events.Notice("A commit is proposed: %.200q. Your repository is as it was; after accepting, /commit makes it.", subject)
	case changed:
		notes = append(notes, "This ran on a copy, so the user's repository is as it was.")
		c.Events.Notice("Git ran on a copy, so your repository is as it was.")
	case result.Exit != 0 && slices.Contains(result.Git, "commit") && c.isBelowRepository():
		notes = append(notes, "The repository starts above the project, so commands cannot change it. "+
			"Put the message in your answer; the user can commit with /commit.")
	}
	usedGit := slices.ContainsFunc(result.GitInProject(), func(name string) bool { return !slices.Contains(gitChores, name) })
	if len(result.Lost) > 0 && usedGit {
		lost := strings.Join(result.Lost, "; ")
		result.Lost = nil
		notes = append(notes, "These effects are not kept: "+lost+". If the user needs one, make it in a command without git.")
		c.Events.Notice("Not part of the proposal: %s.", lost)
	}
	return notes
}

// gitChores are the subcommands by which installers and builds look up a version or set up hooks.
var gitChores = strings.Fields(`version config rev-parse rev-list describe log status diff ls-files ls-remote symbolic-ref show-ref for-each-ref`)

func (c *Commands) isBelowRepository() bool {
	repository, found := git.Find(c.Files.Stage.Root)
	return found && repository.Top != c.Files.Stage.Root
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
