package langserver

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// A package that is not installed is an error wherever it is used. One more use is no fault of the proposal's.

// unresolved matches the servers' messages on a name that they cannot find outside the project. Its one group is the name.
var unresolved = regexp.MustCompile(strings.Join([]string{
	`^could not import (\S+)`, `no required module provides package "?([^\s";]+)`,
	`^Import "([^"]+)" could not be resolved`, "^Cannot resolve imported module `([^`]+)`",
	`^Cannot find module '([^']+)'`, `^Could not find a declaration file for module '([^']+)'`,
	`^Cannot find name '([^']+)'\. Do you need to`, `^JSX element implicitly has type 'any' because no interface '(JSX)`,
	`^'([^']+)' file not found`,
}, "|"))

var manifests = regexp.MustCompile(`^(package\.json|pyproject\.toml|requirements.*\.txt|setup\.(py|cfg)|Pipfile)$`)

// uninstalled gives the name that an error says is missing, or "". A relative import is the project's own affair.
func uninstalled(f fault) string {
	match := unresolved.FindStringSubmatch(f.message)
	if match == nil {
		return ""
	}
	if name := strings.Join(match[1:], ""); !strings.HasPrefix(name, ".") {
		return name
	}
	return ""
}

// withoutUninstalled drops the errors, on lines that the proposal wrote, about a package that was missing before
// or that it adds to the project's dependencies.
func (p proposal) withoutUninstalled(faults, old []fault) []fault {
	missing := map[string]bool{}
	for _, f := range old {
		missing[uninstalled(f)] = true
	}
	return slices.DeleteFunc(faults, func(f fault) bool {
		name := uninstalled(f)
		return name != "" && p.wrote(f) && (missing[name] || p.declares(name))
	})
}

func (p proposal) declares(imported string) bool {
	fold := strings.NewReplacer("_", "-").Replace
	name := strings.FieldsFunc(imported+"/x", func(r rune) bool { return r == '/' || r == '.' })[0]
	mention := regexp.MustCompile(`(?i)(^|[^\w-])` + regexp.QuoteMeta(fold(name)) + `($|[^\w-])`)
	for file, edits := range p.edits {
		for _, e := range edits {
			if manifests.MatchString(path.Base(file)) && mention.MatchString(fold(strings.Join(e.New, ""))) {
				return true
			}
		}
	}
	return false
}

// witnesses gives a few files that use the missing packages without the proposal, and so show whether they were missing then.
func (c *check) witnesses(ctx context.Context, faults []fault) (names []string) {
	const maxPackages, eachPackage = 10, 3
	var packages []string
	for _, f := range faults {
		if name := uninstalled(f); name != "" && slices.Contains(c.changed, f.path) && !slices.Contains(packages, name) {
			packages = append(packages, name)
		}
	}
	for _, name := range packages[:min(len(packages), maxPackages)] {
		x, err := c.index()
		if err != nil {
			return nil
		}
		quoted := regexp.QuoteMeta(name)
		pattern := `(import|from|require|include)\b.*\b` + strings.TrimPrefix(quoted, "@") + `\b|(^|[^\w.])` + quoted + `[.(]`
		hits, _ := x.Query(ctx, index.Query{Kind: "grep", Target: pattern, Limit: 200, Overlay: c.Before.Text}) // Then there is no witness.
		var users []string
		for _, hit := range hits {
			users = append(users, hit.Path)
		}
		users = c.present(users)
		names = append(names, users[:min(len(users), eachPackage)]...)
	}
	return names
}
