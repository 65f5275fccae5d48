package langserver

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/internal/workspace"
)

// tsserverRequest is how typescript-language-server, which has no pulls, passes a request on.
const tsserverRequest = "typescript.tsserverRequest"

// hasTypeScriptServer is false for a tsc whose package says that it is older than 7.
func hasTypeScriptServer(program string) bool {
	for _, manifest := range []string{
		filepath.Join(workspace.Canonical(program), "..", "..", "package.json"),
		filepath.Join(program, "..", "..", "typescript", "package.json"),           // a script in node_modules/.bin
		filepath.Join(program, "..", "node_modules", "typescript", "package.json"), // a global one on Windows
	} {
		var about struct{ Name, Version string }
		raw, _ := os.ReadFile(manifest) // Then it has no name.
		if err := json.Unmarshal(raw, &about); err == nil && about.Name == "typescript" {
			major, _ := strconv.Atoi(strings.Split(about.Version, ".")[0])
			return major >= 7
		}
	}
	return true
}

// scriptOptions keep both servers from installing types, and from answering before the project is loaded.
func scriptOptions(*server) object {
	section := object{
		"disableAutomaticTypeAcquisition": true, "tsserver": object{"automaticTypeAcquisition": object{"enabled": false}},
		"reportStyleChecksAsWarnings": false, // The compiler fails on them.
	}
	return object{
		"":           object{"disableAutomaticTypingAcquisition": true, "tsserver": object{"useSyntaxServer": "never"}},
		"typescript": section, "js/ts": section,
	}
}

func (s *server) askTsserver(ctx context.Context, a *answer, name string) error {
	var items []item
	for _, request := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		var reply struct {
			Body []struct {
				Start          struct{ Line int } // from 1
				Text, Category string
				Code           json.RawMessage
			}
		}
		params := object{"command": tsserverRequest, "arguments": []any{request, object{"file": s.uri(name)}}}
		if err := s.call(ctx, protocol.MethodWorkspaceExecuteCommand, params, &reply); err != nil {
			return err
		}
		if reply.Body == nil {
			return refusal{words: "it is in no project"}
		}
		for _, d := range reply.Body {
			if d.Category == "error" {
				items = append(items, item{Range: &span{Start: position{Line: max(d.Start.Line-1, 0)}}, Code: d.Code, Message: d.Text})
			}
		}
	}
	s.take(a, name, items)
	return nil
}

var checksJS = regexp.MustCompile(`"checkJs"\s*:\s*true`)

// onlyParsed reports whether TypeScript's servers leave a file's types unchecked, as they do in plain JavaScript.
func (s *server) onlyParsed(name string) bool {
	text, _ := s.text(name) // Then it has no pragma.
	switch {
	case s.recipe.language != "TypeScript":
		return false
	case strings.Contains(text, "// @ts-nocheck"):
		return true
	case !strings.HasPrefix(languageID(name), "javascript") || strings.Contains(text, "@ts-check"):
		return false
	}
	config, _ := s.text(s.nearestConfig(name)) // Without one, nothing turns the check on.
	return !checksJS.MatchString(config)
}

// nearestConfig gives the path of the tsconfig.json or jsconfig.json that a file lies under, or "".
func (s *server) nearestConfig(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		for _, config := range []string{"tsconfig.json", "jsconfig.json"} {
			if _, err := s.text(path.Join(dir, config)); err == nil {
				return path.Join(dir, config)
			}
		}
		if dir == "." {
			return ""
		}
	}
}

// byProject parts files into those that may be open together, and puts the first file's last so that it stays loaded.
// TypeScript would else check a file with the settings of another open project that imports it.
func (s *server) byProject(names []string) (groups [][]string) {
	if s.recipe.language != "TypeScript" {
		return [][]string{names}
	}
	var configs []string
	for _, name := range names {
		config := s.nearestConfig(name)
		if !slices.Contains(configs, config) {
			configs, groups = append(configs, config), append(groups, nil)
		}
		at := slices.Index(configs, config)
		groups[at] = append(groups[at], name)
	}
	slices.Reverse(groups)
	return groups
}
