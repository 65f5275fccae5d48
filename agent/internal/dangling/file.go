package dangling

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

var (
	scriptFile = regexp.MustCompile(`(?i)\.([cm]?[jt]s|[jt]sx)$`)
	pythonFile = regexp.MustCompile(`(?i)\.pyi?$`)
	otherFile  = regexp.MustCompile(`(?i)\.(go|rs|java|kts?|c|cc|cpp|cxx|h|hh|hpp|hxx|cs|rb|php|swift|lua|sh|bash)$`)
	word       = regexp.MustCompile(`[\pL\pN_$]+`)
)

func isScript(name string) bool { return scriptFile.MatchString(name) }
func isPython(name string) bool { return pythonFile.MatchString(name) }
func isGo(name string) bool     { return path.Ext(name) == ".go" }
func isSource(name string) bool {
	return isScript(name) || isPython(name) || otherFile.MatchString(name)
}

// A file is a change, with the declarations that it removes and adds. To is never empty.
type file struct {
	workspace.Change
	before, after []string // lines
	lost, gained  []index.Hit
	addedWords    map[string]bool // those of the new lines, but for comments, calls and members that are read
	undone        []diff.Edit     // of the proposed text: they bring the lost declarations back
	kept          []diff.Edit     // of the old text: all the other changes
}

func readFile(change workspace.Change) *file {
	change.To = cmp.Or(change.To, change.Path)
	change.Before, _ = workspace.LineFeeds(change.Before)
	change.After, _ = workspace.LineFeeds(change.After)
	f := &file{Change: change, before: diff.Lines(change.Before), after: diff.Lines(change.After), addedWords: map[string]bool{}}
	old, now := index.Parse(f.Path, []byte(f.Before)), index.Parse(f.To, []byte(f.After))
	if f.Kind != workspace.Edit {
		f.lost, f.gained = old.Symbols, now.Symbols
		return f
	}
	if len(now.Errors) > len(old.Errors) { // What seems lost may only have failed to parse.
		return f
	}
	edits := diff.Compute(f.Before, f.After)
	replaced := make([]bool, len(f.before)+1)
	for _, edit := range edits {
		for line := edit.Start; line < edit.End; line++ {
			replaced[line+1] = true
		}
	}
	f.lost = slices.DeleteFunc(missing(old.Symbols, now.Symbols), func(s index.Hit) bool { return !replaced[s.Line] })
	f.gained = missing(now.Symbols, old.Symbols)
	f.readEdits(edits, now.Comments)
	return f
}

// missing gives the symbols that have no namesake among others.
func missing(symbols, others []index.Hit) []index.Hit {
	names := map[string]bool{}
	for _, other := range others {
		names[fullName(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(symbols), func(s index.Hit) bool { return names[fullName(s)] })
}

func fullName(s index.Hit) string { return strings.TrimPrefix(s.Container+"."+s.Name, ".") }

var wordInContext = regexp.MustCompile(`(\.?)([\pL\pN_$]+)(\(|\s*=)?`)

// readEdits fills in undone, kept and addedWords.
func (f *file) readEdits(edits []diff.Edit, comments []index.Comment) {
	inLost := make([]bool, len(f.before)+1)
	for _, s := range f.lost {
		for line := s.Line - 1; line < min(s.EndLine, len(f.before)); line++ {
			inLost[line] = true
		}
	}
	code := slices.Clone(f.after)
	for _, comment := range comments {
		for i, part := range strings.Split(comment.Text, "\n") {
			if line := comment.Line - 1 + i; line < len(code) {
				code[line] = strings.Replace(code[line], part, "", 1)
			}
		}
	}
	shift := 0
	for _, edit := range edits {
		start, end := edit.Start+shift, edit.Start+shift+len(edit.New)
		if slices.Contains(inLost[edit.Start:max(edit.End, edit.Start+1)], true) {
			f.undone = append(f.undone, diff.Edit{Start: start, End: end, New: f.before[edit.Start:edit.End]})
		} else {
			f.kept = append(f.kept, edit)
		}
		for _, match := range wordInContext.FindAllStringSubmatch(strings.Join(code[start:end], "\n"), -1) {
			isUse := match[3] == "(" || match[1] == "." && match[3] == ""
			f.addedWords[match[2]] = f.addedWords[match[2]] || !isUse
		}
		shift += edit.Growth()
	}
}

// restored gives the text that has the lost declarations, and all other changes.
func (f *file) restored() string {
	if f.Kind != workspace.Edit {
		return f.Before
	}
	return diff.Apply(f.After, f.undone)
}

// lineRestored takes the line of a lost declaration to the restored text.
func (f *file) lineRestored(line int) int {
	shift := 0
	for _, edit := range f.kept {
		if edit.End < line {
			shift += edit.Growth()
		}
	}
	return line + shift
}

// lineAfter takes a line of the restored text to the proposed one, if that has it.
func (f *file) lineAfter(line int) (_ int, found bool) {
	for _, edit := range f.undone {
		if line <= edit.Start {
			break
		}
		if line <= edit.Start+len(edit.New) {
			return 0, false
		}
		line -= edit.Growth()
	}
	return line, f.Kind == workspace.Edit || f.Kind == workspace.Create
}

// successor gives the one new declaration that a lost one may have become, or "".
// identical reports that nothing but the name differs.
func (f *file) successor(lost index.Hit) (name string, identical bool) {
	var alike, same []string
	body := unnamed(f.before, lost)
	for _, s := range f.gained {
		if f.Kind != workspace.Edit || s.Container != lost.Container || s.Kind != lost.Kind {
			continue
		}
		if withoutWord(s.Text, s.Name) == withoutWord(lost.Text, lost.Name) {
			alike = append(alike, s.Name)
			if s.EndLine-s.Line == lost.EndLine-lost.Line && unnamed(f.after, s) == body {
				same = append(same, s.Name)
			}
		}
	}
	switch {
	case len(same) == 1:
		return same[0], true
	case len(alike) == 1:
		return alike[0], false
	}
	return "", false
}

func unnamed(lines []string, s index.Hit) string {
	return withoutWord(strings.Join(lines[s.Line-1:min(s.EndLine, len(lines))], ""), s.Name)
}

// withoutWord gives the other words of a text.
func withoutWord(text, name string) string {
	return strings.Join(slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool { return w == name }), " ")
}
