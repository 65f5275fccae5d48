package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"
)

// OwnFolder is the one folder of a project that agentls writes unasked.
const OwnFolder = ".agentls"

// secrets is matched against lower-case paths, apart from the user's patterns so that none can undo it.
var secrets = matcher(
	".env", ".env.*", "*.env", ".envrc", "!.env/", "!*.env/",
	"!*.example", "!*.sample", "!*.template", "!*.dist", "!example.env", "!sample.env",
	"id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk",
	"*.pem", "*.key", "!*.key/", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", ".netrc",
)

var privateKey = regexp.MustCompile(`^\s*-----BEGIN [A-Z0-9 ]*PRIVATE KEY|^\s*\{[^{}]*"private_key":\s*"-----BEGIN`)

// IsPrivateKey reports whether a file's text is a private key, whatever the file is called.
func IsPrivateKey(text string) bool { return privateKey.MatchString(text[:min(len(text), 512)]) }

func matcher(patterns ...string) *gitignore.Matcher {
	m := gitignore.New("")
	m.AddPatterns([]byte(strings.Join(patterns, "\n")), "")
	return m
}

// Exclusions are the files that are never indexed, read or sent: secrets, and the setting exclude.
type Exclusions struct{ patterns *gitignore.Matcher }

// NewExclusions takes patterns in .gitignore syntax. Letter case is ignored.
func NewExclusions(patterns []string) Exclusions {
	return Exclusions{matcher(strings.ToLower(strings.Join(patterns, "\n")))}
}

// Match reports whether a path, relative to the root and with slashes, is excluded.
func (e Exclusions) Match(name string, isDir bool) bool {
	name = strings.ToLower(name)
	return secrets.MatchPath(name, isDir) || e.patterns.MatchPath(name, isDir)
}

// Ignores are git's ignore rules for one project. Each ignore file is read once, when first needed,
// so make a new value to see later changes. It is safe for concurrent use.
type Ignores struct {
	root   string
	mu     sync.Mutex
	rules  *gitignore.Matcher
	loaded map[string]bool // folders whose .gitignore is in rules
}

// NewIgnores reads the user's global rules and those of the project at root.
func NewIgnores(root string) *Ignores {
	// The library would open a project's files even if they are pipes. With an empty root it skips the global rules too.
	g := &Ignores{root: root, rules: gitignore.New(os.DevNull, gitignore.MaxIgnoreFileSize(MaxFileSize)), loaded: map[string]bool{}}
	g.add(Canonical(filepath.Join(root, ".git/info/exclude")), "") // Git follows a link here, but not at a .gitignore.
	g.load(".")
	return g
}

// Match reports whether a path, which need not exist, is ignored. So are .git and OwnFolder.
func (g *Ignores) Match(name string, isDir bool) bool {
	if top, _, _ := strings.Cut(name, "/"); top == OwnFolder || InGitFolder(name) {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.load(path.Dir(name))
	return g.rules.MatchPath(name, isDir)
}

func (g *Ignores) load(dir string) {
	if g.loaded[dir] {
		return
	}
	g.loaded[dir] = true
	scope := ""
	if dir != "." {
		g.load(path.Dir(dir))
		scope = dir
	}
	g.add(path.Join(dir, ".gitignore"), scope)
}

// add takes the rules of a file, if it is a regular one, for the paths under scope.
func (g *Ignores) add(name, scope string) {
	if raw, err := (Project{Root: g.root}).readDisk(name); err == nil {
		g.rules.AddPatterns([]byte(Decode(raw)), scope)
	}
}

// InGitFolder reports whether a path is, or lies in, a folder named .git.
func InGitFolder(name string) bool {
	return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

// Walk visits, in lexical order, the regular files under dir that are neither ignored nor excluded.
// It follows no link and passes over folders that it cannot read.
func Walk(root, dir string, excluded Exclusions, visit func(name string)) {
	ignored := NewIgnores(root)
	_ = fs.WalkDir(os.DirFS(root), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == dir && entry.IsDir():
		case ignored.Match(name, entry.IsDir()) || excluded.Match(name, entry.IsDir()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			visit(name)
		}
		return nil
	})
}
