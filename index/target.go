package index

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/rank"
)

var (
	position = regexp.MustCompile(`^(.+?):(\d+)(?::(\d+))?$`)
	// separators are those of qualified names in any language, with the brackets of (*T).Name and name().
	separators = strings.NewReplacer("::", ".", "->", ".", ":", ".", `\`, ".", "(*", "", "(", "", ")", "")
)

// targets gives the symbols that the query's target stands for.
func (a *answerer) targets() []graph.Link {
	target := strings.TrimSpace(a.Target)
	var symbols []graph.Symbol
	if match := position.FindStringSubmatch(target); match == nil {
		symbols = a.byName(target)
	} else {
		name := a.relative(match[1])
		line, _ := strconv.Atoi(match[2]) // One too large is past the end either way.
		if column, err := strconv.Atoi(match[3]); err == nil {
			a.detail(name)
			if f := a.graph.File(name); f != nil {
				return a.graph.At(f, line, column)
			}
		}
		symbols = a.onLine(name, line)
	}
	links := make([]graph.Link, len(symbols))
	for i, s := range symbols {
		links[i] = graph.Link{Symbol: s, Certain: true}
	}
	return links
}

func (a *answerer) symbols() (symbols []graph.Symbol) {
	for _, link := range a.targets() {
		symbols = append(symbols, link.Symbol)
	}
	return symbols
}

// onLine gives a line's first function or type, or else its other symbols.
func (a *answerer) onLine(name string, line int) (symbols []graph.Symbol) {
	f := a.graph.File(name)
	if f == nil {
		return nil
	}
	for i := range f.Decls {
		if d, s := &f.Decls[i], (graph.Symbol{File: f, Index: int32(i)}); int(d.Line) == line && d.Listed() {
			if d.Kind.IsFunction() || d.Kind.IsType() {
				return []graph.Symbol{s}
			}
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// byName takes Name or Qualifier.Name. The qualifier is a type or, if no type has the name, a package or file.
func (a *answerer) byName(target string) []graph.Symbol {
	if symbols := a.graph.Declared(target); symbols != nil {
		// A field that is named after the type that it embeds is no rival to that type.
		return slices.DeleteFunc(symbols, func(s graph.Symbol) bool { return s.Decl().Kind == lang.Field && s.Decl().Is(lang.IsAlsoUse) })
	}
	parts := strings.Split(separators.Replace(strings.Replace(target, ".#", ".\x00", 1)), ".")
	name := strings.Replace(parts[len(parts)-1], "\x00", "#", 1)
	if owner, member, found := strings.Cut(name, "#"); found && owner != "" {
		parts, name = []string{owner, member}, member
	}
	symbols := a.graph.Declared(name)
	if len(parts) == 1 {
		return symbols
	}
	qualifier := parts[len(parts)-2]
	members := slices.DeleteFunc(slices.Clone(symbols), func(s graph.Symbol) bool { return s.Container() != qualifier })
	if len(members) > 0 {
		if len(parts) > 2 {
			if inModule := inModule(slices.Clone(members), parts[len(parts)-3]); len(inModule) > 0 {
				return inModule
			}
		}
		return members
	}
	for _, owner := range a.graph.Declared(qualifier) {
		members = append(members, a.graph.Members(owner, name)...)
	}
	return append(members, inModule(slices.DeleteFunc(symbols, func(s graph.Symbol) bool { return s.Container() != "" }), qualifier)...)
}

func inModule(symbols []graph.Symbol, module string) []graph.Symbol {
	return slices.DeleteFunc(symbols, func(s graph.Symbol) bool {
		base := path.Base(s.File.Path)
		return !slices.Contains([]string{s.File.Text(s.File.Package), strings.TrimSuffix(base, path.Ext(base)), path.Base(path.Dir(s.File.Path))}, module)
	})
}

// file gives the file that the query's target names, or nil. That it was skipped is an error.
func (a *answerer) file() (*graph.File, error) {
	name := a.relative(strings.TrimSpace(a.Target))
	if reason := a.skipped(name); reason != "" && reason != deleted && reason != privateKey {
		return nil, fmt.Errorf("%s is not indexed: %s", name, reason)
	}
	return a.graph.File(name), nil
}

// definitionsFirst puts tests, examples, prototypes and fields after the rest.
func definitionsFirst(links []graph.Link) {
	lesser := func(l graph.Link) bool {
		return l.Decl().Is(lang.IsPrototype|lang.IsNested) || l.Decl().Kind == lang.Field
	}
	priors := map[*graph.File]float32{}
	for _, l := range links {
		priors[l.File] = rank.Prior(l.File.Path)
	}
	slices.SortStableFunc(links, func(a, b graph.Link) int {
		return cmp.Or(cmp.Compare(priors[b.File], priors[a.File]), compareBools(lesser(a), lesser(b)))
	})
}
