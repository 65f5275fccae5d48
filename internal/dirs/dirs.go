// Package dirs names the folders in which agentls keeps its own files.
// They follow the XDG variables on every system. Callers create them with mode 0700.
package dirs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Config holds the user's settings.
func Config() string { return xdg("XDG_CONFIG_HOME", ".config") }

// Cache holds what can be made again: indexes and mirrors.
func Cache() string { return xdg("XDG_CACHE_HOME", ".cache") }

// State holds sessions, memory and the record of trusted projects.
func State() string { return xdg("XDG_STATE_HOME", ".local/state") }

// Data holds downloaded models.
func Data() string { return xdg("XDG_DATA_HOME", ".local/share") }

// Project holds the state of the project at root.
func Project(root string) string { return filepath.Join(State(), "projects", ProjectKey(root)) }

// ProjectKey is a folder name that stands for the project at root.
func ProjectKey(root string) string {
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%.40s-%x", filepath.Base(root), sum[:6])
}

// Find gives the path of an entry of a folder, in the letter case that it has on disk. The exact name wins.
func Find(folder, name string) string {
	exact := filepath.Join(folder, name)
	if _, err := os.Lstat(exact); err == nil {
		return exact
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return exact
}

func xdg(variable, fallback string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			home = os.TempDir()
		}
		base = filepath.Join(home, fallback)
	}
	return filepath.Join(base, "agentls")
}
