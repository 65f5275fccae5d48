package mirror

import (
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Without namespaces a command sees the tree under its own name, and paths must be translated both ways.

func (m *mirror) toMirror(text string) string {
	if m.AtRoot {
		return text
	}
	return replacePath(runtime.GOOS, text, m.root, m.tree, m.tree)
}

func (m *mirror) toProject(text string) string {
	if m.AtRoot {
		return text
	}
	return replacePath(runtime.GOOS, text, m.tree, m.root, m.tree)
}

// replacePath replaces from where it is a whole path or the start of one, but leaves longer paths under keep.
func replacePath(goos, text, from, to, keep string) string {
	if goos == "windows" {
		return replaceWindowsPath(text, from, to, keep)
	}
	var out strings.Builder
	done := 0
	for at := 0; ; at += len(from) {
		i := strings.Index(text[at:], from)
		if i < 0 {
			return out.String() + text[done:]
		}
		at += i
		end := at + len(from)
		if isWholePath(text, at, end) && (keep == from || !strings.HasPrefix(text[at:], keep)) {
			out.WriteString(text[done:at] + to)
			done = end
		}
	}
}

// replaceWindowsPath takes any letter case and any separator, such as the doubled one of JSON, and answers with that separator.
func replaceWindowsPath(text, from, to, keep string) string {
	var out strings.Builder
	done, kept := 0, regexp.MustCompile("^"+windowsSpellings(keep))
	for _, match := range regexp.MustCompile(windowsSpellings(from)).FindAllStringSubmatchIndex(text, -1) {
		at, end := match[0], match[1]
		separator := text[match[len(match)-2]:match[len(match)-1]]
		if isWholePath(text, at, end) && (keep == from || !kept.MatchString(text[at:])) {
			out.WriteString(text[done:at] + strings.ReplaceAll(to, `\`, separator))
			done = end
		}
	}
	return out.String() + text[done:]
}

// windowsSpellings gives an expression for an absolute path, with a group for each separator.
func windowsSpellings(path string) string {
	return "(?i)" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(path, "\ufffd")), `\\`, `([\\/]+)`)
}

// isWholePath reports whether a span of text neither starts nor ends inside a file's name.
func isWholePath(text string, at, end int) bool {
	return (at == 0 || !inName(text[at-1]) || text[at-1] == '-') && (end == len(text) || !inName(text[end]))
}

func inName(c byte) bool {
	return c >= 0x80 || c == '_' || c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// mayHoldProjectPath reports whether installers write the project's path into an ignored file of this name:
// Python's editable installs, and the scripts of virtual environments and pnpm.
func mayHoldProjectPath(name string) bool {
	base, folder := path.Base(name), path.Base(path.Dir(name))
	return strings.HasSuffix(base, ".pth") || strings.HasSuffix(base, ".egg-link") || base == "CMakeCache.txt" ||
		base == "compile_commands.json" || folder == "site-packages" && strings.Contains(base, "editable") ||
		folder == "bin" || folder == ".bin" || folder == "Scripts" || isGit(name) && (base == "config" || base == ".git")
}

// linkTarget gives a copied link the meaning that it has in the project.
func (m *mirror) linkTarget(name, target string) string {
	if m.AtRoot {
		return target
	}
	if filepath.IsAbs(target) {
		return m.toMirror(target)
	}
	if full := filepath.Join(m.root, path.Dir(name), target); !within(m.root, full) {
		return full
	}
	return target
}

// within reports whether a clean path is dir or lies under it.
func within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
