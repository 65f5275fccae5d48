package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/workspace"
)

const maxFileSize = 1 << 20

// OwnSource names, in messages, the settings that a caller of Load brings.
const OwnSource = "the flags or the editor's settings"

// UserFile is the path of the user's own settings.
func UserFile() string { return filepath.Join(dirs.Config(), "config.toml") }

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
	sources, err := withProfile(user, project, env, own)
	if err != nil {
		return settings, err
	}
	merged := Merge(sources...)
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
		return "", &Error{path, "must be a regular file of at most 1 MiB"}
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
func withProfile(user, project, env, own Table) ([]Table, error) {
	sources := []Table{user, project, env, own}
	merged := Merge(sources...)
	name, chosen := merged["profile"].(string)
	if !chosen {
		return sources, nil
	}
	profiles, _ := merged["profiles"].(Table)
	profile, ok := profiles[name].(Table)
	switch {
	case len(profiles) == 0:
		return nil, &Error{"profile", fmt.Sprintf("%q is not defined; add [profiles.%s] to %s", name, name, UserFile())}
	case !ok:
		return nil, &Error{"profile", fmt.Sprintf("%q is not defined; did you mean %q?", name, Nearest(name, slices.Sorted(maps.Keys(profiles))))}
	case own["profile"] != nil:
		return slices.Insert(sources, 3, profile), nil
	case project["profile"] != nil:
		return slices.Insert(sources, 2, profile), nil
	}
	return slices.Insert(sources, 1, profile), nil
}

// Merge lays checked sources over one another, weakest first. Tables merge, and exclude only grows.
func Merge(sources ...Table) Table {
	merged := Table{}
	for _, source := range sources {
		forgetOtherEndpoint(merged, source)
		for key, value := range source {
			switch value := value.(type) {
			case Table:
				weaker, _ := merged[key].(Table)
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

// forgetOtherEndpoint keeps what was meant for one endpoint, above all its key, from reaching another.
func forgetOtherEndpoint(weaker, stronger Table) {
	differs := func(key string) bool {
		value, set := stronger[key].(string)
		return set && weaker[key] != nil && weaker[key] != value
	}
	otherProvider, otherAddress := differs("provider"), differs("base_url") || differs("url")
	if otherProvider || otherAddress {
		delete(weaker, "api_key")
		delete(weaker, "api_key_command")
		delete(weaker, "headers")
	}
	if otherProvider {
		delete(weaker, "base_url")
		delete(weaker, "model")
		delete(weaker, "context_window")
	}
}

// inherit completes a role from the top-level keys. A role that names its own endpoint gets none of the other's.
func inherit(top, role Table) Table {
	same := func(key string) bool { return role[key] == nil || role[key] == top[key] }
	if !same("provider") || !same("base_url") {
		return role
	}
	return Merge(top, role, Table{"roles": nil})
}
