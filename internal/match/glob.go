package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Glob selects paths, as ripgrep's does. The zero value selects all.
type Glob struct{ include, exclude []*regexp.Regexp }

// ParseGlob reads globs with *, **, ?, [a-z] and {a,b}, parted by commas. One that starts with ! leaves paths out.
// One with no slash but at its end matches at any depth, and one that matches a folder matches all in it if it ends
// in a slash or leaves out.
func ParseGlob(globs string) (g Glob, _ error) {
	if len(globs) > maxPattern {
		return g, fmt.Errorf("the glob is longer than the limit of %d bytes; shorten it", maxPattern)
	}
	for _, glob := range splitGlobs(norm.NFC.String(globs)) {
		glob, negated := strings.CutPrefix(strings.TrimSpace(glob), "!")
		if glob == "" {
			continue
		}
		glob, isFolder := strings.CutSuffix(glob, "/")
		start, end := "^", "$"
		if !strings.Contains(glob, "/") {
			start = "(?:^|/)"
		}
		if isFolder {
			end = "/"
		} else if negated {
			end = "(?:/|$)"
		}
		pattern, err := regexp.Compile(start + translate(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")) + end)
		if err != nil {
			return Glob{}, fmt.Errorf("%.100q is not a valid glob; write one like *.go or src/**/*.{ts,tsx}", glob)
		}
		if negated {
			g.exclude = append(g.exclude, pattern)
		} else {
			g.include = append(g.include, pattern)
		}
	}
	return g, nil
}

// Match reports whether the glob selects a file, which may go by several paths with slashes.
func (g Glob) Match(paths ...string) bool {
	matches := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return pattern.MatchString(norm.NFC.String(path)) })
	}
	return (g.include == nil || slices.ContainsFunc(g.include, matches)) && !slices.ContainsFunc(g.exclude, matches)
}

// SplitGlob parts a single glob into the folders that it starts with, and a glob for the paths in the last of them.
func SplitGlob(glob string) (folder, rest string) {
	special := strings.IndexAny(glob+"*", `*?[{\!`)
	slash := strings.LastIndexByte(strings.TrimSuffix(glob[:special], "/"), '/')
	if special < len(glob) {
		slash = strings.LastIndexByte(glob[:special], '/')
	}
	if slash <= 0 || len(splitGlobs(glob)) > 1 {
		return "", glob
	}
	return glob[:slash], glob[slash:]
}

// splitGlobs cuts at the commas outside braces and brackets.
func splitGlobs(globs string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(globs); i++ {
		switch globs[i] {
		case '\\':
			i++
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',':
			if depth == 0 {
				parts, start = append(parts, globs[start:i]), i+1
			}
		}
	}
	return append(parts, globs[start:])
}

var globToken = regexp.MustCompile(`(?s)\*\*/|\*\*|\\.|\[[!^]?[^]/]+\]|.`)

// translate gives the regular expression for a glob. It does not compile if a brace is left open.
func translate(glob string) string {
	depth := 0
	return globToken.ReplaceAllStringFunc(glob, func(token string) string {
		switch {
		case token == "**/":
			return "(?:.*/)?"
		case token == "**":
			return ".*"
		case token == "*":
			return "[^/]*"
		case token == "?":
			return "[^/]"
		case token == "{":
			depth++
			return "(?:"
		case token == "," && depth > 0:
			return "|"
		case token == "}" && depth > 0:
			depth--
			return ")"
		case len(token) > 1 && token[0] == '[': // It may also be the name of a route's folder, such as [id].
			return "(?:" + strings.Replace(token, "[!", "[^", 1) + "|" + regexp.QuoteMeta(token) + ")"
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
}
