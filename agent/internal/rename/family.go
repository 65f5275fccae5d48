package rename

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/index"
)

var scriptFile = regexp.MustCompile(`\.([cm]?[jt]s|[jt]sx)$`)

func isGo(name string) bool     { return path.Ext(name) == ".go" }
func isPython(name string) bool { return path.Ext(name) == ".py" || path.Ext(name) == ".pyi" }
func isScript(name string) bool { return scriptFile.MatchString(name) }

func isJavaScript(name string) bool { return isScript(name) && strings.Contains(path.Ext(name), "js") }

var packageClause = regexp.MustCompile(`(?m)^package +[\pL\pN_]+`)

// unitOf gives what the files that share top-level names have in common: a Go package, or a module and its stubs.
func (j *job) unitOf(name string) string {
	switch {
	case isGo(name): // A folder may also hold external tests and generators.
		text, _ := j.Stage.Read(name)
		return path.Dir(name) + "/" + packageClause.FindString(text)
	case isPython(name):
		return strings.TrimSuffix(name, "i")
	}
	return name
}

// inScope gives the declarations of a name that stand in the same scope as another declaration.
func (j *job) inScope(ctx context.Context, overlay map[string][]byte, declaration index.Hit, name string) (found []index.Hit, _ error) {
	named, err := j.ask(ctx, overlay, "definition", name)
	if err != nil {
		return nil, err
	}
	for _, other := range named {
		if other.Container != declaration.Container || j.unitOf(other.Path) != j.unitOf(declaration.Path) {
			continue
		}
		outline, err := j.ask(ctx, overlay, "outline", declaration.Path)
		if err != nil {
			return nil, err
		}
		around := functionAround(outline, declaration)
		if other.Path == declaration.Path && around == functionAround(outline, other) || other.Path != declaration.Path && around == 0 {
			found = append(found, other)
		}
	}
	return found, nil
}

// functionAround gives the line of the innermost function that a declaration is local to, or 0.
func functionAround(outline []index.Hit, declaration index.Hit) (line int) {
	for _, s := range outline {
		isFunction := s.Kind == "function" || s.Kind == "method" || s.Kind == "constructor"
		isOwnMethod := declaration.Container != "" && s.Container == declaration.Container // as around self.x = 1
		startsBefore := s.Line < declaration.Line || s.Line == declaration.Line && s.Column < declaration.Column
		if isFunction && !isOwnMethod && startsBefore && declaration.Line <= s.EndLine {
			line = s.Line
		}
	}
	return line
}

// twins gives a declaration, and then the others of the same symbol: its signatures, its setter, its version
// for another platform. In the remaining languages a namesake is an overload, which keeps its name.
func (j *job) twins(ctx context.Context, overlay map[string][]byte, declaration index.Hit) ([]index.Hit, error) {
	twins := []index.Hit{declaration}
	if !isGo(declaration.Path) && !isPython(declaration.Path) && !isScript(declaration.Path) {
		return twins, nil
	}
	others, err := j.inScope(ctx, overlay, declaration, declaration.Name)
	return union(twins, others), err
}

// family adds to a member's declarations all that override or implement them, or that they override or implement,
// however remotely.
func (j *job) family(ctx context.Context, overlay map[string][]byte, members []index.Hit) ([]index.Hit, error) {
	if members[0].Container == "" {
		return members, nil
	}
	namesakes, err := j.ask(ctx, overlay, "definition", members[0].Name)
	if err != nil {
		return nil, err
	}
	var groups [][]index.Hit // each a member, and its versions in the types below
	for _, base := range namesakes {
		if base.Container == "" || isGo(base.Path) && !isInterfaceMethod(base) {
			continue
		}
		versions, err := j.ask(ctx, overlay, "implementations", symbolAt(base))
		if err != nil {
			return nil, err
		}
		versions = slices.DeleteFunc(certain(versions), func(v index.Hit) bool { return v.Name != base.Name })
		if len(versions) > 0 {
			groups = append(groups, append(versions, base))
		}
	}
	for i := 0; i < len(members); i++ {
		twins, err := j.twins(ctx, overlay, members[i])
		if err != nil {
			return nil, err
		}
		members = union(members, twins)
		for _, group := range groups {
			if contains(group, members[i]) {
				members = union(members, group)
			}
		}
	}
	return members, nil
}

// symbolAt names a declaration to the index. Only a column makes it parse the file again, so that is left out
// for a Python method, which has its line to itself.
func symbolAt(declaration index.Hit) string {
	if declaration.Kind == "method" && isPython(declaration.Path) {
		return fmt.Sprintf("%s:%d", declaration.Path, declaration.Line)
	}
	return position(declaration)
}

func isInterfaceMethod(s index.Hit) bool {
	return s.Kind == "method" && !strings.HasPrefix(s.Text, "func")
}

func union(hits, more []index.Hit) []index.Hit {
	hits = slices.Clip(hits)
	for _, hit := range more {
		if !contains(hits, hit) {
			hits = append(hits, hit)
		}
	}
	return hits
}

// startingPlaces gives the declarations at which to ask the server. gopls refuses to start from an implementation,
// and a name that it has renamed for one platform is left to the index for the others.
func startingPlaces(declarations []index.Hit) (places []langserver.Place) {
	for _, d := range declarations {
		if !isGo(d.Path) || isInterfaceMethod(d) {
			places = append(places, langserver.Place{Path: d.Path, Line: d.Line, Column: d.Column})
		}
	}
	if first := declarations[0]; places == nil {
		return []langserver.Place{{Path: first.Path, Line: first.Line, Column: first.Column}}
	}
	return places
}
