package codeblock

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// source is a text with its declarations: functions, methods, and the types and values that hold none.
type source struct {
	lines        []string
	declarations []index.Hit
	broken       bool
}

func parse(name, text string) source {
	syntax := index.Parse(name, []byte(text))
	s := source{lines: diff.Lines(text), broken: len(syntax.Errors) > 0}
	for _, symbol := range syntax.Symbols {
		holdsCode := slices.ContainsFunc(syntax.Symbols, func(inner index.Hit) bool { return inner != symbol && isCode(inner) && within(inner, symbol) })
		taken := slices.ContainsFunc(s.declarations, func(outer index.Hit) bool { return within(symbol, outer) })
		if !taken && (isCode(symbol) || !holdsCode) && symbol.EndLine <= len(s.lines) {
			s.declarations = append(s.declarations, symbol)
		}
	}
	return s
}

func isCode(h index.Hit) bool {
	return h.Kind == "function" || h.Kind == "method" || h.Kind == "constructor"
}

func within(inner, outer index.Hit) bool {
	return outer.Line <= inner.Line && inner.EndLine <= outer.EndLine
}

func (s source) body(h index.Hit) []string { return s.lines[h.Line-1 : h.EndLine] }

func (s source) isIn(shown string, h index.Hit) bool {
	return strings.Contains(shown, squeeze(strings.Join(s.body(h), "")))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

var commentLine = regexp.MustCompile(`^\s*(//|#\s|--|/\*|\*)`)

// comment gives the comment lines just above a declaration.
func (s source) comment(h index.Hit) []string {
	start := h.Line - 1
	for start > 0 && commentLine.MatchString(s.lines[start-1]) {
		start--
	}
	return s.lines[start : h.Line-1]
}

// uses reports whether a function's body names a declaration.
func (s source) uses(d index.Hit) bool {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(d.Name) + `\b`)
	return slices.ContainsFunc(s.declarations, func(h index.Hit) bool { return isCode(h) && name.MatchString(strings.Join(s.body(h)[1:], "")) })
}

var idleLine = regexp.MustCompile(`^\s*(pass|\.\.\.|}|""".*""")?\s*$`)

// isStub reports whether a function of several lines does nothing. A model that is shown one method makes up others so.
func (s source) isStub(h index.Hit) bool {
	acts := func(line string) bool { return !idleLine.MatchString(line) && !commentLine.MatchString(line) }
	return isCode(h) && h.EndLine > h.Line && !slices.ContainsFunc(s.body(h)[1:], acts)
}

// counterparts finds the declarations that another may stand for. A method may come without its class.
// Of overloads, one with the same first line wins.
func (s source) counterparts(h index.Hit, firstLine, shown string) []index.Hit {
	found := slices.DeleteFunc(slices.Clone(s.declarations), func(d index.Hit) bool {
		return d.Name != h.Name || h.Container != "" && d.Container != h.Container
	})
	for _, unlike := range []func(index.Hit) bool{
		func(d index.Hit) bool { return !s.isIn(shown, d) },
		func(d index.Hit) bool { return d.Container != h.Container },
		func(d index.Hit) bool { return strings.TrimSpace(s.lines[d.Line-1]) != strings.TrimSpace(firstLine) },
	} {
		if closer := slices.DeleteFunc(slices.Clone(found), unlike); len(closer) > 0 {
			found = closer
		}
	}
	return found
}

// parseBlock reads code as a file, or else as the body of a class. Code that is neither has no declarations.
func parseBlock(name, code string) source {
	code = dedent(code)
	if block := parse(name, code); !block.broken {
		return block
	}
	block := parse(name, "class Wrapper {\n"+code+"}\n")
	block.declarations = slices.DeleteFunc(block.declarations, func(h index.Hit) bool { return block.broken || !isCode(h) })
	for i := range block.declarations {
		block.declarations[i].Container = ""
	}
	return block
}

func dedent(code string) string {
	first := strings.TrimLeft(code, "\n")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	return strings.ReplaceAll("\n"+code, "\n"+indent, "\n")[1:]
}

// merge puts the declarations of code in the place of their counterparts in text, and counts those.
// New functions, types and imports are added. A declaration that is not in shown stays: the model never saw it whole.
func merge(name, text, code, shown string) (merged string, matches int) {
	file, block := parse(name, text), parseBlock(name, code)
	var edits []diff.Edit
	for _, d := range block.declarations {
		var edit diff.Edit
		wanted := false
		switch old := file.counterparts(d, block.lines[d.Line-1], shown); {
		case len(old) == 0:
			edit, wanted = addition(file, block, adopted(file, block, d, shown))
			wanted = wanted && (!block.isStub(d) || block.uses(d) || strings.Contains(shown, d.Name))
		case len(old) == 1 && file.isIn(shown, old[0]):
			matches++
			edit, wanted = replacement(file, old[0], block, d), true
		}
		if wanted && !slices.ContainsFunc(edits, func(e diff.Edit) bool { return e.Start < edit.End && edit.Start < e.End }) {
			edits = append(edits, edit)
		}
	}
	if len(edits) == 0 {
		return text, 0
	}
	slices.SortStableFunc(edits, func(a, b diff.Edit) int { return a.Start - b.Start })
	if merged = diff.Apply(strings.TrimSuffix(text, "\n")+"\n", edits); !strings.HasSuffix(text, "\n") {
		merged = strings.TrimSuffix(merged, "\n")
	}
	return FixImports(name, text, merged, dedent(code)), matches
}

// replacement keeps the comment above a declaration that changes, since small models reword comments unasked.
func replacement(file source, old index.Hit, block source, d index.Hit) diff.Edit {
	edit := diff.Edit{Start: old.Line - 1, End: old.EndLine, New: tool.Restyle(block.body(d), file.body(old))}
	if comment := block.comment(d); len(comment) > 0 && diff.Same(strings.TrimSpace(strings.Join(edit.New, "")), strings.TrimSpace(strings.Join(file.body(old), ""))) {
		edit.Start -= len(file.comment(old))
		edit.New = append(tool.Restyle(comment, file.body(old)[:1]), edit.New...)
	}
	return edit
}

var usesReceiver = regexp.MustCompile(`\b(self|this)\b`)

// adopted gives a method that comes without its class the class of one that the model was shown.
func adopted(file, block source, d index.Hit, shown string) index.Hit {
	at := slices.IndexFunc(file.declarations, func(h index.Hit) bool { return h.Container != "" && indented(file.body(h)) && file.isIn(shown, h) })
	if at >= 0 && d.Container == "" && isCode(d) && usesReceiver.MatchString(strings.Join(block.body(d), "")) {
		d.Container = file.declarations[at].Container
	}
	return d
}

var exampleOrTest = regexp.MustCompile(`^(main|Test[A-Z_].*|test_.*)$`)

// addition puts a new declaration after its last sibling, or at the end. A value that no function uses is an example.
func addition(file, block source, d index.Hit) (diff.Edit, bool) {
	isTestFile := slices.ContainsFunc(file.declarations, func(h index.Hit) bool { return h.Test })
	if (d.Kind == "variable" || d.Kind == "constant") && !block.uses(d) || d.Kind == "field" || exampleOrTest.MatchString(d.Name) && !isTestFile {
		return diff.Edit{}, false
	}
	at := len(file.lines)
	var style []string
	member := indented(block.body(d)) || slices.ContainsFunc(file.declarations, func(h index.Hit) bool { return d.Container != "" && h.Container == d.Container && isCode(h) })
	for _, sibling := range file.declarations {
		if sibling.Container == d.Container && d.Container != "" {
			at = sibling.EndLine
		}
	}
	for _, sibling := range slices.Backward(file.declarations) {
		if isCode(sibling) && (sibling.Container == d.Container || !member && !indented(file.body(sibling))) {
			style = append(style, file.body(sibling)...)
		}
	}
	if indented(block.body(d)) && style == nil {
		return diff.Edit{}, false // It is part of a class that the file lacks.
	}
	lines := tool.Restyle(slices.Concat(block.comment(d), block.body(d)), append(style, "\n"))
	return diff.Edit{Start: at, End: at, New: append([]string{"\n"}, lines...)}, true
}

func indented(lines []string) bool { return strings.TrimLeft(lines[0], " \t") != lines[0] }
