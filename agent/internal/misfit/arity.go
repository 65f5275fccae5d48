package misfit

import (
	"math"
	"regexp"
	"strings"
)

// An arity is the range of the numbers of arguments that a function takes.
type arity struct{ least, most int }

func (a arity) fits(count int) bool { return a.least <= count && count <= a.most }

var (
	declares = regexp.MustCompile(`\b(func|def|function|fn|fun)\b`)
	receiver = regexp.MustCompile(`^((&('\w+ )?)?(mut )?self|cls|this|void$)\b|^[*/]$`)
	variadic = regexp.MustCompile(`\.\.\.|^\*|^(params|vararg) `)
	optional = regexp.MustCompile(`=($|[^>])|^\w+\?|^&\w+$`)
	spread   = regexp.MustCompile(`^\*|^\.\.\.|\.\.\.$`)
)

// parameters reads the arity off a signature.
func parameters(signature, name string) (a arity, known bool) {
	opening := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b[^(),]*\(`).FindStringIndex(signature)
	if opening == nil {
		return a, false
	}
	items, end := list(signature[opening[1]:], "([{<", ")]}>")
	for _, item := range items {
		switch {
		case receiver.MatchString(item):
		case variadic.MatchString(item):
			a.most = math.MaxInt32
		case optional.MatchString(item):
			a.most++
		default:
			a.least, a.most = a.least+1, a.most+1
		}
	}
	return a, end > 0
}

// callAt gives the call that opens a text, and its number of arguments. It gives "" if they cannot be counted.
func callAt(text, name string) (code string, count int) {
	arguments, isCall := strings.CutPrefix(text, name+"(")
	if !isCall {
		return "", 0
	}
	items, end := list(arguments, "([{", ")]}")
	for _, item := range items {
		if spread.MatchString(item) {
			return "", 0
		}
	}
	if end == 0 {
		return "", 0
	}
	return text[:len(name)+1+end], len(items)
}

// token matches a string, a comment, an arrow, or one character.
var token = regexp.MustCompile(`^(?s:"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|` + "`[^`]*`" + `|(//|#) [^\n]*|[=-]>|<-|.)`)

// list splits text at its outermost commas, up to the bracket that closes it. end is past that bracket, or 0.
func list(text, openers, closers string) (items []string, end int) {
	item, depth := "", 0
	for end < len(text) {
		piece := token.FindString(text[end:])
		switch end += len(piece); {
		case len(piece) > 1 && strings.ContainsAny(piece[:1], "/#"):
			continue
		case len(piece) == 1 && strings.Contains(openers, piece):
			depth++
		case len(piece) == 1 && strings.Contains(closers, piece):
			depth--
		}
		if depth > 0 || depth == 0 && piece != "," {
			item += piece
			continue
		}
		if item = strings.TrimSpace(item); item != "" {
			items, item = append(items, item), ""
		}
		if depth < 0 {
			return items, end
		}
	}
	return nil, 0
}
