package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/dirs"
)

// The files in which a project has settings.
const (
	projectFile = ".agentls.toml"
	mcpFile     = ".mcp.json"
)

// projectFiles is the text of both files, read once so that what is used is what was found trusted.
type projectFiles struct{ settings, mcp string }

func readProjectFiles(root string) (projectFiles, error) {
	settings, errSettings := readFile(dirs.Find(root, projectFile))
	mcp, errMCP := readFile(dirs.Find(root, mcpFile))
	return projectFiles{settings, mcp}, errors.Join(errSettings, errMCP)
}

func (f projectFiles) fingerprint() string {
	return fmt.Sprintf("%x %x\n", sha256.Sum256([]byte(f.settings)), sha256.Sum256([]byte(f.mcp)))
}

func trustRecord(root string) string { return filepath.Join(dirs.Project(root), "trusted") }

// Trust lets the project's files set anything, until one of them changes.
func Trust(root string) error {
	files, err := readProjectFiles(root)
	if err != nil {
		return err
	}
	if _, err := parseTOML(dirs.Find(root, projectFile), files.settings); err != nil {
		return err
	}
	if err := os.MkdirAll(dirs.Project(root), 0o700); err != nil {
		return err
	}
	return os.WriteFile(trustRecord(root), []byte(files.fingerprint()), 0o600)
}

// readProject gives what the project's files may set, and notes in settings what it left out.
func readProject(root string, settings *Settings) (Table, error) {
	if root == "" {
		return nil, nil
	}
	files, err := readProjectFiles(root)
	if err != nil {
		return nil, err
	}
	table, err := parseTOML(dirs.Find(root, projectFile), files.settings)
	if err != nil {
		return nil, err
	}
	servers, warnings := parseMCP(files.mcp)
	table, settings.Warnings = Merge(servers, table), warnings
	if record, _ := os.ReadFile(trustRecord(root)); string(record) == files.fingerprint() {
		settings.Trusted = true
		return table, nil
	}
	if ignored := dropUnsafe(table); len(ignored) > 0 {
		settings.Untrusted = true
		settings.Warnings = append(settings.Warnings, fmt.Sprintf(
			"this project is not trusted, so its settings for %s are ignored; run `agentls trust` to use them", strings.Join(ignored, ", ")))
	}
	return table, nil
}

// dropUnsafe removes the keys by which a stranger's repository could run a program or send data, and names them.
func dropUnsafe(table Table) (ignored []string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch key {
		case "model", "context_window", "tool_mode", "tools", "max_steps", "command_timeout":
		case "exclude":
			table[key] = slices.DeleteFunc(table[key].([]any), func(pattern any) bool {
				return strings.Contains("\n"+fmt.Sprint(pattern), "\n!") // It would undo a pattern of the user's.
			})
		default:
			if key != "offline" || table[key] != true {
				delete(table, key)
				ignored = append(ignored, key)
			}
		}
	}
	return ignored
}
