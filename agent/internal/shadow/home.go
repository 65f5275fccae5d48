package shadow

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/dirs"
)

// credentials are under the home folder, or under the XDG folder that takes the place of their first element.
var credentials = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".oci", ".docker/config.json", ".netrc", ".git-credentials", ".pgpass",
	".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".password-store", ".vault-token",
	".terraform.d/credentials.tfrc.json", ".claude", ".claude.json", ".codex", ".gemini", ".mozilla",
	".bash_history", ".zsh_history", ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
	".config/gcloud", ".config/gh", ".config/glab-cli", ".config/git/credentials", ".config/github-copilot",
	".config/op", ".config/rclone", ".config/sops", ".config/google-chrome", ".config/chromium",
	".local/share/keyrings", "Library/Keychains", "Library/Cookies",
}

// privatePaths are the existing files and folders, links resolved, that no confined command may read.
func privatePaths() []string {
	paths := []string{dirs.Config(), dirs.State(), dirs.Cache()}
	for _, name := range credentials {
		paths = append(paths, inHome(name))
		if rest, ok := strings.CutPrefix(name, ".config/"); ok {
			paths = append(paths, filepath.Join(filepath.Dir(dirs.Config()), rest))
		} else if rest, ok := strings.CutPrefix(name, ".cache/"); ok {
			paths = append(paths, filepath.Join(userCache(), rest))
		}
	}
	// This file also names the registry, so it is hidden only if it holds a login.
	if raw, _ := os.ReadFile(inHome(".npmrc")); bytes.Contains(raw, []byte("_auth")) || bytes.Contains(raw, []byte("_password")) {
		paths = append(paths, inHome(".npmrc"))
	}
	return existing(paths...)
}

// existing resolves paths, and drops the missing and the repeated. A folder comes before what it holds.
func existing(paths ...string) (found []string) {
	for _, name := range paths {
		if resolved, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(resolved) {
			found = append(found, resolved)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func inHome(name string) string {
	home, _ := os.UserHomeDir() // Without one the path is relative, and existing drops it.
	return filepath.Join(home, name)
}

func userCache() string { return filepath.Dir(dirs.Cache()) }

// setting is the folder that a variable names, or else its default in the home folder.
func setting(variable, fallback string) string {
	if value := filepath.SplitList(os.Getenv(variable)); len(value) > 0 {
		return value[0]
	}
	return inHome(fallback)
}

// packageStores hold downloaded dependencies. Builds need what is in them.
func packageStores() []string {
	cargo := setting("CARGO_HOME", ".cargo")
	return existing(filepath.Join(setting("GOPATH", "go"), "pkg"), os.Getenv("GOMODCACHE"),
		filepath.Join(cargo, "registry"), filepath.Join(cargo, "git"), inHome(".m2/repository"), inHome(".nuget/packages"))
}

// cachedStores are the folders in the user's cache that hold programs or models, not results to be made again.
var cachedStores = []string{"Cypress", "huggingface", "ms-playwright", "node", "puppeteer", "pypoetry", "torch"}

// cacheVariables name the caches of tools that do not, or not always, follow XDG_CACHE_HOME.
var cacheVariables = map[string]string{
	"GOCACHE": "go-build", "npm_config_cache": "npm", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv",
	"CCACHE_DIR": "ccache", "GOLANGCI_LINT_CACHE": "golangci-lint", "YARN_CACHE_FOLDER": "yarn",
}
