package policy

import (
	"path"
	"slices"
	"strings"
)

// riskyFlags make an otherwise harmless program write a file or run another program.
// The key "" holds those of all programs.
var riskyFlags = map[string]string{
	"":      "--output --output-file --output-directory --exec --execute --eval --in-place --use-compress-program",
	"bash":  "-c",
	"cargo": "--config -Z",
	"curl":  "-o -O -T -K --config --upload-file --remote-name",
	"fd":    "-x -X --exec-batch",
	"find":  "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf",
	"git":   "-O --config-env --exec-path --ext-diff --extcmd --open-files-in-pager --receive-pack --upload-pack",
	"go":    "-o -exec -toolexec -vettool -ldflags",
	"gofmt": "-w",
	"make":  "-E",
	"node":  "-e -p --print",
	"npm":   "--script-shell --node-options",
	"perl":  "-e -E -i",
	"rg":    "--pre --hostname-bin",
	"rsync": "-e --rsh",
	"ruby":  "-e",
	"sed":   "-i",
	"sh":    "-c",
	"sort":  "-o --compress-program",
	"tar":   "-I -F --to-command --checkpoint-action --info-script --rsh-command",
	"tree":  "-o",
	"zsh":   "-c",

	"python": "-c", "python3": "-c",
}

// wrappers run their arguments, so a rule must also name what they run.
var wrappers = strings.Fields("builtin command doas env eval exec nice nohup setsid stdbuf sudo time timeout watch xargs")

// readers have no flag that writes or runs anything, so a file named like a flag is harmless to them.
var readers = strings.Fields("cat du echo grep head ls stat tail wc")

// risky reports whether the arguments after a rule's words reach beyond what the rule shows.
func risky(rule, rest command) bool {
	name := slices.IndexFunc(rule, func(w word) bool { return !strings.Contains(w.text, "=") })
	program := path.Base(rule[max(name, 0)].text)
	if len(rest) > 0 && slices.Contains(wrappers, path.Base(rule[len(rule)-1].text)) {
		return true
	}
	if program == "git" && len(rule) == 1 && len(rest) > 0 && strings.HasPrefix(rest[0].text, "-") {
		return rest[0].text != "--version" // Before the subcommand, -c sets any setting, an alias too.
	}
	flags := strings.Fields(riskyFlags[""] + " " + riskyFlags[program])
	return slices.ContainsFunc(rest, func(arg word) bool {
		if arg.glob && strings.ContainsAny(arg.text[:1], "-*?[") && !slices.Contains(readers, program) {
			return true
		}
		return slices.ContainsFunc(flags, func(flag string) bool { return spells(program, arg.text, flag) })
	})
}

// spells reports whether a program would take an argument for a flag.
func spells(program, arg, flag string) bool {
	name, _, _ := strings.Cut(arg, "=")
	switch {
	case !strings.HasPrefix(name, "-"):
		return false
	case program == "go" || program == "gofmt" || program == "find": // whole words, after one dash or two
		return strings.TrimLeft(name, "-") == strings.TrimLeft(flag, "-")
	case strings.HasPrefix(name, "--"): // perhaps shortened
		return len(name) > 2 && strings.HasPrefix(flag, name)
	case len(flag) == 2: // perhaps among other letters
		return strings.Contains(name, flag[1:])
	}
	return name == flag[1:]
}
