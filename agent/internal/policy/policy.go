// Package policy decides which command lines may run without asking the user.
package policy

import (
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Allows reports whether the rules let a command line run unasked.
// Either a rule is the whole line, or each command of the line is plain and starts with the words of a rule.
func Allows(rules []string, line string) bool {
	line = strings.TrimSpace(line)
	if line == "" {
		return false
	}
	if slices.ContainsFunc(rules, func(rule string) bool { return strings.TrimSpace(rule) == line }) {
		return true
	}
	if runtime.GOOS == "windows" && strings.ContainsAny(line, readOtherwiseByCmd) {
		return false
	}
	commands := parse(line)
	for _, c := range commands {
		if !c.isAllowed(rules) {
			return false
		}
	}
	return len(commands) > 0
}

// readOtherwiseByCmd are the characters that cmd.exe and sh disagree on.
const readOtherwiseByCmd = "'\\^%!;#\n"

// A command is the words of one plain command, leading assignments included.
type command []word

type word struct {
	text string // with quotes and escapes removed
	glob bool
}

// isAllowed needs no rule for a bare exit, which guards the cd that an argument cwd becomes.
func (c command) isAllowed(rules []string) bool {
	return slices.Equal(c, command{{text: "exit"}}) || slices.ContainsFunc(rules, c.coveredBy)
}

func (c command) coveredBy(rule string) bool {
	parsed := parse(rule)
	if len(parsed) != 1 || len(parsed[0]) > len(c) {
		return false
	}
	prefix := parsed[0]
	return slices.Equal(prefix, c[:len(prefix)]) && !risky(prefix, c[len(prefix):])
}

// maxLine bounds how deep the parser recurses.
const maxLine = 16 << 10

// parse splits a line into its commands. It gives none unless all are plain.
// The shell is bash or sh, so bash's grammar is used, and what only bash knows is not plain.
func parse(line string) []command {
	if len(line) > maxLine || strings.ContainsAny(line, "\r\x00") { // The parser takes these for blanks, and shells do not.
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	var commands []command
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
			return true
		case *syntax.Stmt:
			plain = plain && node.Cmd != nil
			return true
		case *syntax.Redirect:
			plain = plain && touchesNoFile(node)
		case *syntax.CallExpr:
			c, ok := words(node)
			commands, plain = append(commands, c), plain && ok
		default:
			plain = false
		}
		return false
	})
	if !plain {
		return nil
	}
	return commands
}

// touchesNoFile is true of 2>&1, >&2 and >/dev/null.
func touchesNoFile(r *syntax.Redirect) bool {
	if r.N != nil && r.N.Value != "1" && r.N.Value != "2" {
		return false
	}
	target := r.Word.Lit()
	return r.Op == syntax.DplOut && (target == "1" || target == "2") || r.Op == syntax.RdrOut && target == "/dev/null"
}

func words(call *syntax.CallExpr) (c command, ok bool) {
	for _, assign := range call.Assigns {
		if assign.Value == nil || assign.Append || assign.Index != nil {
			return nil, false
		}
		value, ok := literal(assign.Value)
		if !ok {
			return nil, false
		}
		c = append(c, word{text: assign.Name.Value + "=" + value.text})
	}
	for _, arg := range call.Args {
		w, ok := literal(arg)
		if !ok {
			return nil, false
		}
		c = append(c, w)
	}
	return c, len(call.Args) > 0
}

// literal gives a word as the program gets it, unless the shell would compute some of it.
func literal(source *syntax.Word) (w word, ok bool) {
	var unquoted string
	for _, part := range source.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			w.text += unescape(part.Value, "")
			unquoted += part.Value
		case *syntax.SglQuoted:
			if part.Dollar {
				return w, false
			}
			w.text += part.Value
		case *syntax.DblQuoted:
			text := (&syntax.Word{Parts: part.Parts}).Lit()
			if part.Dollar || text == "" && len(part.Parts) > 0 {
				return w, false
			}
			w.text += unescape(text, "$`\"\\")
		default:
			return w, false
		}
	}
	w.glob = strings.ContainsAny(unquoted, "*?[")
	return w, !braceList.MatchString(unquoted)
}

// braceList tells {a,b} and {1..3}, which bash expands, from the braces of HEAD@{1}.
var braceList = regexp.MustCompile(`(?s)\{(.*,.*|[^{}]*\.\.[^{}]*)\}`)

// unescape drops the backslash before each of the special characters; "" makes all special.
func unescape(text, special string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || strings.IndexByte(special, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
