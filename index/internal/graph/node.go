package graph

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

var packageName = regexp.MustCompile(`"name"\s*:\s*"([^"]+)"`)

// nodeFile resolves a relative path, an alias from tsconfig.json, or a package of the same workspace.
func (g *Graph) nodeFile(f *File, spec string) *File {
	if strings.HasPrefix(spec, ".") {
		return g.script(path.Join(f.dir(), spec))
	}
	for _, target := range g.aliases(f.dir()).targets(spec) {
		if found := g.script(target); found != nil {
			return found
		}
	}
	for _, u := range g.units("package.json", packageName) {
		if rest, inside := strings.CutPrefix(spec+"/", u.name+"/"); inside {
			return cmp.Or(g.script(path.Join(u.dir, "src", rest)), g.script(path.Join(u.dir, rest)))
		}
	}
	return nil
}

func (g *Graph) isOwnPackage(spec string) bool {
	return slices.ContainsFunc(g.units("package.json", packageName), func(u unit) bool { return strings.HasPrefix(spec+"/", u.name+"/") })
}

// script finds the source that a path means. In TypeScript, a.js means a.ts.
func (g *Graph) script(base string) *File {
	extension := path.Ext(base)
	typed := strings.TrimSuffix(base, extension) + strings.Replace(extension, "js", "ts", 1)
	candidates := []string{typed, typed + "x", base}
	for _, stem := range []string{base, base + "/index"} {
		for _, extension := range []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"} {
			candidates = append(candidates, stem+extension)
		}
	}
	return g.firstFile(candidates...)
}

// aliases are baseUrl and paths, with each folder relative to the project's root.
type aliases struct {
	baseURL string
	from    string // the folder of the file that gives the paths
	paths   map[string][]string
}

func (g *Graph) aliases(dir string) aliases {
	return remembered(g, "aliases "+dir, func() aliases {
		if config := g.firstFile(dir+"/tsconfig.json", dir+"/jsconfig.json"); config != nil {
			return g.readAliases(config.Path, aliases{}, map[string]bool{})
		}
		if dir == "." {
			return aliases{}
		}
		return g.aliases(folder(dir))
	})
}

// maxBrackets bounds how deep the parser recurses in a tsconfig.json.
const maxBrackets = 20_000

// readAliases lays a tsconfig.json and those that it extends over a. Each is read once, since they may form a cycle.
func (g *Graph) readAliases(name string, a aliases, read map[string]bool) aliases {
	if read[name] {
		return a
	}
	read[name] = true
	var config struct {
		Extends         any
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	source := g.project.Read(name)
	if strings.Count(source, "[")+strings.Count(source, "{") > maxBrackets {
		return a
	}
	if text, err := hujson.Standardize([]byte(source)); err != nil || json.Unmarshal(text, &config) != nil {
		return a
	}
	parents, isList := config.Extends.([]any)
	if !isList {
		parents = []any{config.Extends}
	}
	for _, parent := range parents {
		if parent, ok := parent.(string); ok {
			a = g.readAliases(path.Join(folder(name), strings.TrimSuffix(parent, ".json")+".json"), a, read)
		}
	}
	if config.CompilerOptions.BaseURL != "" {
		a.baseURL = path.Join(folder(name), config.CompilerOptions.BaseURL)
	}
	if config.CompilerOptions.Paths != nil {
		a.from, a.paths = folder(name), config.CompilerOptions.Paths
	}
	return a
}

func (a aliases) targets(spec string) (targets []string) {
	longestFirst := func(x, y string) int { return cmp.Or(len(y)-len(x), cmp.Compare(x, y)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(a.paths), longestFirst) {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(spec, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); starts && ends && (wild || middle == "") {
			for _, target := range a.paths[pattern] {
				targets = append(targets, path.Join(cmp.Or(a.baseURL, a.from), strings.Replace(target, "*", middle, 1)))
			}
		}
	}
	if a.baseURL != "" {
		targets = append(targets, path.Join(a.baseURL, spec))
	}
	return targets
}
