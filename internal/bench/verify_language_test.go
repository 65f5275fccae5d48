//go:build unix

package bench

import "regexp"

// A language says how to judge a project, and how to break it.
type language struct {
	name    string
	trials  []trial        // the quickest first
	sources *regexp.Regexp // the paths of files that may be broken, once tests are left out

	// These two apply to a declaration, from the end of its name.
	changeType, addParameter rewrite
	flipCondition            rewrite // applies to a line
}

// A trial is one of the judge's commands.
type trial struct {
	command string
	// fault matches each error or failed test in the output. Its groups leave out positions, which harmless edits shift.
	fault *regexp.Regexp
}

// A rewrite replaces each match of a pattern.
type rewrite struct {
	pattern     *regexp.Regexp
	replacement string
}

func (r rewrite) apply(text string) string { return r.pattern.ReplaceAllString(text, r.replacement) }

var languages = []language{{
	name: "go",
	trials: []trial{
		{"go build -gcflags=-e ./...", regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: (.*)`)},
		{"go test ./...", regexp.MustCompile(`(?m)^\s*(--- FAIL: \S+)|^(FAIL\t\S+(?: \[.*\])?)|^(panic: )`)},
	},
	sources:       regexp.MustCompile(`\.go$`),
	changeType:    rewrite{regexp.MustCompile(`^(.*?)\b(?:string|bool|int|uint64)\b`), "${1}float64"},
	addParameter:  rewrite{regexp.MustCompile(`^\(`), "(extra float64, "},
	flipCondition: rewrite{regexp.MustCompile(`^(\s*(?:\} else )?if (?:.*; )?)(.+)( \{\n)`), "$1!($2)$3"},
}, {
	name: "python",
	// The copy's .venv has the original installed, so PYTHONPATH puts the copy first.
	trials: []trial{
		{"PYTHONPATH=src .venv/bin/python -B -m pytest -q --tb=no -p no:cacheprovider", regexp.MustCompile(`(?m)^((?:FAILED|ERROR) \S+)`)},
		{"PYTHONPATH=src pyright --pythonpath .venv/bin/python", regexp.MustCompile(` - error: (.*)`)},
	},
	sources:       regexp.MustCompile(`^src/.*\.py$`),
	changeType:    rewrite{regexp.MustCompile(`^(.*?(?::|->) )(?:str|bytes|bool|int)\b`), "${1}list[float]"},
	addParameter:  rewrite{regexp.MustCompile(`^(\(\s*(?:self|cls))\b`), "$1, extra: float"},
	flipCondition: rewrite{regexp.MustCompile(`^(\s*(?:el)?if )(.+)(:\n)`), "${1}not ($2)$3"},
}, {
	name: "typescript",
	trials: []trial{
		{"tsc --noEmit --pretty false", regexp.MustCompile(`error (TS\d+: .*)`)},
		{"CI=1 NO_COLOR=1 npm test", regexp.MustCompile(`(?m)^ (FAIL .*)|^ +(\d+ failing)|(Unhandled Errors)`)},
	},
	sources:       regexp.MustCompile(`^src/.*\.ts$`),
	changeType:    rewrite{regexp.MustCompile(`^(.*?: )(?:string|boolean|number)\b`), "${1}Date"},
	addParameter:  rewrite{regexp.MustCompile(`^( = )?\(`), "$1(extra: Date, "},
	flipCondition: rewrite{regexp.MustCompile(`^(\s*(?:\} else )?if \()(.+)(\) \{\n)`), "$1!($2)$3"},
}}
