package suite

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"github.com/agentls/agentls/internal/display"
)

// onWindows is a variable so that tests can quote for cmd.exe anywhere.
var onWindows = runtime.GOOS == "windows"

var plainWord = regexp.MustCompile(`^[\pL\pN_./-]+$`)

// quote makes a text one word for the shell.
func quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case onWindows:
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// quotePath is quote for a relative slash path that names a program or is given to cd.
func quotePath(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if onWindows {
		return strings.ReplaceAll(quote(name), "/", `\`)
	}
	return quote(name)
}

// canQuote reports whether a word reaches the program, and the user who approves it, as it stands.
// cmd.exe expands variables even between quotes.
func canQuote(word string) bool {
	return display.Text(word) == word && !strings.ContainsAny(word, "\n\t") && (!onWindows || !strings.ContainsAny(word, `"%!`))
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func notInstalled(program string) string { return program + " is not installed" }

// prepend gives a setting that puts a value before the one that a variable has.
func prepend(variable, value, separator string) string {
	if old := os.Getenv(variable); old != "" {
		value += separator + old
	}
	return variable + "=" + value
}
