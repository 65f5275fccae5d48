package langserver

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/config"
)

// A recipe says how to start a server, and which files concern it.
type recipe struct {
	name, language string
	command        string
	args           []string
	extensions     []string // in lower case, with the dot
	configs        []string // patterns for the names of the files that configure it
	install        string
	// usable, if set, tells a program that has no server in it from one that has.
	usable func(program string) bool
	// options gives the settings that the server asks for, by section. The section "" goes with initialize.
	options func(s *server) object

	disabled   bool
	configured bool   // the settings name its command
	program    string // its path, once found
}

type object = map[string]any

var (
	pythonFiles   = []string{".py", ".pyi"}
	pythonConfigs = []string{"pyproject.toml", "pyrightconfig.json", "ty.toml"}
	scriptFiles   = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
	scriptConfigs = []string{"tsconfig*.json", "jsconfig*.json", "package.json"}
)

// known lists the servers of each language, the preferred one first.
var known = []recipe{
	{name: "gopls", language: "Go", command: "gopls", extensions: []string{".go"}, configs: []string{"go.mod", "go.sum", "go.work"},
		install: "go install golang.org/x/tools/gopls@latest"},
	{name: "pyright", language: "Python", command: "pyright-langserver", args: []string{"--stdio"}, extensions: pythonFiles,
		configs: pythonConfigs, install: "npm install -g pyright", options: pyrightOptions},
	{name: "ty", language: "Python", command: "ty", args: []string{"server"}, extensions: pythonFiles, configs: pythonConfigs},
	{name: "tsc", language: "TypeScript", command: "tsc", args: []string{"--lsp", "--stdio"}, extensions: scriptFiles,
		configs: scriptConfigs, install: "npm install -g typescript@7", usable: hasTypeScriptServer, options: scriptOptions},
	{name: "typescript-language-server", language: "TypeScript", command: "typescript-language-server", args: []string{"--stdio"},
		extensions: scriptFiles, configs: scriptConfigs, options: scriptOptions},
	{name: "rust-analyzer", language: "Rust", command: "rust-analyzer", extensions: []string{".rs"}, configs: []string{"Cargo.toml"},
		install: "rustup component add rust-analyzer", usable: hasRustAnalyzer, options: rustOptions},
	{name: "clangd", language: "C and C++", command: "clangd", args: []string{"--background-index=false", "--clang-tidy=false", "--log=error"},
		extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
		configs:    []string{"compile_commands.json", "compile_flags.txt", ".clangd"}, install: "apt install clangd"},
}

// recipes lays the settings over the known servers. Those whose command the user has named come first.
func recipes(settings config.Settings) []recipe {
	all := slices.Clone(known)
	for _, name := range slices.Sorted(maps.Keys(settings.LanguageServers)) {
		given := settings.LanguageServers[name]
		i := slices.IndexFunc(all, func(r recipe) bool { return r.name == name })
		if i < 0 {
			i, all = len(all), append(all, recipe{name: name, language: name, command: name, configured: true})
		}
		r := &all[i]
		if given.Command != "" {
			r.command, r.configured, r.usable = given.Command, true, nil
		}
		if given.Args != nil {
			r.args = given.Args
		}
		if given.Extensions != nil {
			r.extensions = nil
		}
		for _, extension := range given.Extensions {
			r.extensions = append(r.extensions, "."+strings.ToLower(strings.TrimLeft(extension, "*.")))
		}
	}
	var first, rest []recipe
	for _, r := range all {
		for _, name := range []string{r.name, r.command, strings.ToLower(r.language)} {
			r.disabled = r.disabled || settings.LanguageServers[name].Disabled && (name == r.name || !r.configured)
		}
		if r.configured {
			first = append(first, r)
		} else {
			rest = append(rest, r)
		}
	}
	return append(first, rest...)
}

func (r recipe) serves(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(r.extensions, func(extension string) bool { return strings.HasSuffix(name, extension) })
}

func (r recipe) isConfig(name string) bool {
	return slices.ContainsFunc(r.configs, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(name)) // The patterns are valid.
		return matches
	})
}

// languageIDs holds the protocol's names for languages, where they are not the extension.
var languageIDs = map[string]string{
	"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin", "sh": "shellscript", "md": "markdown",
	"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact", "hs": "haskell", "ex": "elixir",
	"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact", "ml": "ocaml", "yml": "yaml",
	"h": "c", "cc": "cpp", "cxx": "cpp", "hh": "cpp", "hpp": "cpp", "hxx": "cpp",
}

func languageID(name string) string {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if id, ok := languageIDs[extension]; ok {
		return id
	}
	return extension
}

// pyrightOptions points to the project's virtual environment. Pyright runs the interpreter that it is given,
// so of an untrusted project it gets only the packages.
func pyrightOptions(s *server) object {
	python, packages := object{}, []string{}
	for _, dir := range virtualEnvironments(s.project.Root) {
		if program := lookIn(scriptsOf(dir), "python"); program != "" && s.project.Settings.Trusted {
			python["pythonPath"] = s.held.ToMirror(program)
			break
		}
		versions, _ := filepath.Glob(filepath.Join(globQuote(dir), "lib", "*", "site-packages"))
		for _, found := range append(versions, filepath.Join(dir, "Lib", "site-packages")) {
			packages = append(packages, s.held.ToMirror(found))
		}
	}
	return object{"python": python, "python.analysis": object{"autoSearchPaths": true, "extraPaths": packages}}
}

var globQuote = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace
