package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/workspace"
)

// maxFileSize also bounds nesting and the number of keys, at which the parsers are not thrifty.
const maxFileSize = 128 << 10

// OwnSource names, in messages, the settings that a caller of Load brings.
const OwnSource = "the flags or the editor's settings"

// UserFile is the path of the user's own settings.
func UserFile() string { return dirs.Find(dirs.Config(), "config.toml") }

// Load reads the settings for the project at root. From the weakest: the user's file, the project's files,
// the environment, and the caller's own, which are the flags over the editor's.
func Load(root string, own Table) (Settings, error) {
	settings := defaults
	user, errUser := readTOML(UserFile())
	project, errProject := readProject(root, &settings)
	env, errEnv := Check("the AGENTLS_ variables", environment())
	own, errOwn := Check(OwnSource, own)
	if err := errors.Join(errUser, errProject, errEnv, errOwn); err != nil {
		return settings, err
	}
	sources, err := withProfile([]source{{user, true, false}, {project, true, false}, {env, false, false}, {own, false, false}})
	if err != nil {
		return settings, err
	}
	merged := Merge(keptApart(sources)...)
	roles, _ := merged["roles"].(Table)
	for name, role := range roles {
		roles[name] = inherit(merged, role.(Table))
	}
	return settings, recast(merged, &settings)
}

func environment() Table {
	table := Table{}
	for _, key := range []string{"provider", "base_url", "model", "api_key"} {
		table[key] = strings.TrimSpace(os.Getenv("AGENTLS_" + strings.ToUpper(key)))
	}
	return table
}

// readFile gives the text of a settings file, or "" if there is none.
func readFile(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return "", &Error{path, fmt.Sprintf("must be a regular file of at most %d KiB", maxFileSize>>10)}
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", &Error{path, errors.Unwrap(err).Error()}
	}
	return workspace.Decode(raw), nil
}

func readTOML(path string) (Table, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parseTOML(path, text)
}

func parseTOML(path, text string) (Table, error) {
	var table Table
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return nil, &Error{path, strings.TrimPrefix(err.Error(), "toml: ")}
	}
	return Check(path, table)
}

// withProfile puts the chosen profile among the sources: just over a file that chose it, or else just under the chooser.
func withProfile(sources []source) ([]source, error) {
	merged, at := Table{}, 0
	for i, s := range sources {
		if merged = Merge(merged, s.Table); s.Table["profile"] != nil {
			if at = i; s.file {
				at++
			}
		}
	}
	name, chosen := merged["profile"].(string)
	profiles, _ := merged["profiles"].(Table)
	profile, defined := profiles[name].(Table)
	switch {
	case !chosen:
		return sources, nil
	case len(profiles) == 0:
		return nil, &Error{"profile", fmt.Sprintf("%q is not defined; add [profiles.%s] to %s", name, name, UserFile())}
	case !defined:
		return nil, &Error{"profile", fmt.Sprintf("%q is not defined; did you mean %q?", name, Nearest(name, slices.Sorted(maps.Keys(profiles))))}
	}
	return slices.Insert(sources, at, source{profile, true, true}), nil
}

// Merge lays checked sources over one another, weakest first. exclude only grows. Tables merge, except that
// one which names an endpoint or a program stands alone, so that it gets no key meant for another.
func Merge(sources ...Table) Table {
	merged := Table{}
	for _, source := range sources {
		for key, value := range source {
			switch value := value.(type) {
			case Table:
				weaker, _ := merged[key].(Table)
				if namesEndpoint(value) || value["url"] != nil || value["command"] != nil {
					weaker = nil
				}
				merged[key] = Merge(weaker, value)
			case []any:
				if weaker, _ := merged[key].([]any); key == "exclude" {
					value = slices.Concat(weaker, value)
				}
				merged[key] = value
			default:
				merged[key] = value
			}
		}
	}
	return merged
}
