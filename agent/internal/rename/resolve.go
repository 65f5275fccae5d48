package rename

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// resolve gives the declarations of the one symbol that the request names.
func (j *job) resolve(ctx context.Context) ([]index.Hit, error) {
	hits, err := j.ask(ctx, j.before, "definition", j.Name)
	if err != nil {
		return nil, err
	}
	if len(hits) == 0 || !hits[0].Certain {
		return nil, j.unknownError(ctx, hits)
	}
	hits = certain(hits)
	twins, err := j.twins(ctx, j.before, hits[0])
	if err != nil {
		return nil, err
	}
	family, err := j.family(ctx, j.before, twins)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(hits, func(hit index.Hit) bool { return !contains(family, hit) }) {
		return nil, fmt.Errorf("%s is declared more than once; call again with one PATH:LINE as the name:%s", j.Name, list(hits))
	}
	return twins, nil
}

var lastName = regexp.MustCompile(`[\pL_$][\pL\pN_$]*$`)

func (j *job) unknownError(ctx context.Context, candidates []index.Hit) error {
	if name := lastName.FindString(j.Name); name != "" && len(candidates) == 0 {
		candidates, _ = j.ask(ctx, j.before, "definition", name) // They are only a hint.
	}
	if len(candidates) == 0 {
		return fmt.Errorf("the project does not declare %.100q, and nothing outside it can be renamed; "+
			"find the name with search, or give a local variable as PATH:LINE:COLUMN", j.Name)
	}
	return fmt.Errorf("the project does not declare %.100q; if you mean one of these, call again with its PATH:LINE as the name:%s", j.Name, list(candidates))
}

var (
	identifier = regexp.MustCompile(`^#?[\pL_$][\pL\pN_$]{0,200}$`)
	// goProtocol matches the methods that Go's library looks for at run time, so that no compiler misses them.
	goProtocol     = regexp.MustCompile(`^(String|GoString|Error|Unwrap|(Marshal|Unmarshal)(JSON|Text|Binary|XML|YAML))$`)
	pythonProtocol = regexp.MustCompile(`^__\w+__$`)
	scriptProtocol = regexp.MustCompile(`^(toString|toJSON|valueOf)$`)
)

func checkNames(target index.Hit, to string) error {
	isProtocol := target.Kind == "constructor" || isPython(target.Path) && pythonProtocol.MatchString(target.Name) ||
		isScript(target.Path) && target.Kind == "method" && scriptProtocol.MatchString(target.Name) ||
		isGo(target.Path) && target.Kind == "method" && goProtocol.MatchString(target.Name) ||
		isGo(target.Path) && target.Kind == "function" && (target.Name == "init" || target.Name == "main")
	switch {
	case !identifier.MatchString(to):
		return fmt.Errorf("%.100q is not a valid name; give the new name alone, without a type or package", to)
	case to == target.Name:
		return fmt.Errorf("%s has that name already", FullName(target))
	case isProtocol:
		return fmt.Errorf("the language itself finds %s by its name; if that is to end, use edit_file", FullName(target))
	}
	return nil
}

// checkFree refuses a name that the scope of a declaration has already. Most servers do not.
func (j *job) checkFree(ctx context.Context, declarations []index.Hit) error {
	for _, declaration := range declarations {
		rivals, err := j.inScope(ctx, j.before, declaration, j.To)
		if err != nil {
			return err
		}
		if len(rivals) > 0 {
			return fmt.Errorf("the name %s is taken; choose another:%s", j.To, list(rivals))
		}
	}
	return nil
}

// FullName gives a declaration's name with that of its type.
func FullName(hit index.Hit) string { return strings.TrimPrefix(hit.Container+"."+hit.Name, ".") }

func position(hit index.Hit) string { return fmt.Sprintf("%s:%d:%d", hit.Path, hit.Line, hit.Column) }

func contains(hits []index.Hit, hit index.Hit) bool {
	return slices.ContainsFunc(hits, func(h index.Hit) bool { return h.Path == hit.Path && h.Line == hit.Line && h.Column == hit.Column })
}

func certain(hits []index.Hit) []index.Hit {
	return slices.DeleteFunc(hits, func(hit index.Hit) bool { return !hit.Certain })
}

// maxListed is the most places that an error names.
const maxListed = 10

// list names declarations, each on a new line. It quotes no code, which may hold a secret.
func list(hits []index.Hit) string {
	var lines []string
	for _, hit := range hits {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", hit.Path, hit.Line, hit.Kind, FullName(hit)))
	}
	return listLines(lines)
}

func listLines(lines []string) string {
	if len(lines) > maxListed {
		lines = append(lines[:maxListed:maxListed], fmt.Sprintf("and %d more", len(lines)-maxListed))
	}
	return "\n" + strings.Join(lines, "\n")
}
