package mirror

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agentls/agentls/agent/internal/sandbox"
)

// sandboxSpec describes a sandbox that shows the command the mirror in place of the project, and no credentials.
func (m *mirror) sandboxSpec(c Command, confinement sandbox.Kind, given *survey) (sandbox.Spec, error) {
	spec := sandbox.Spec{Kind: confinement, Line: m.toMirror(c.Line), Dir: m.toMirror(m.root)}
	spec.Network = c.Network
	for _, setting := range sandbox.Environment(c.Keys) {
		spec.Env = append(spec.Env, m.toMirror(setting))
	}
	spec.Env = append(spec.Env, "PWD="+spec.Dir)
	spec.Hidden = m.besideProject(append(privatePaths(), existing(c.Secrets.Beside...)...))
	if err := ensureFolder(m.dir.path(tempDir)); err != nil {
		return spec, err
	}
	m.planGitTrace(&spec)
	if err := m.planGit(&spec, given); err != nil {
		return spec, err
	}
	var err error
	if m.AtRoot {
		err = m.planMounts(&spec, given)
	} else {
		err = m.planAccess(&spec, given)
	}
	return spec, err
}

// besideProject drops the paths inside the project, which the filter deals with.
// A folder that holds the project is replaced by its other contents.
func (m *mirror) besideProject(paths []string) (beside []string) {
	for _, name := range paths {
		switch {
		case within(m.root, name):
		case within(name, m.root):
			children, _ := os.ReadDir(name) // What cannot be listed is seldom readable.
			for _, c := range children {
				if c.Type()&os.ModeSymlink == 0 {
					beside = append(beside, m.besideProject([]string{filepath.Join(name, c.Name())})...)
				}
			}
		default:
			beside = append(beside, name)
		}
	}
	return beside
}

// planAccess sends tools to folders of the mirror's own, for a sandbox that can only allow or deny.
// The project is hidden: it holds excluded files, and a check must fail rather than load unstaged code.
func (m *mirror) planAccess(spec *sandbox.Spec, given *survey) error {
	temp, cache := m.dir.path(tempDir), m.dir.path("cache")
	spec.Hidden = append(spec.Hidden, m.root)
	spec.Writable = []string{m.tree, temp, cache}
	short, ok := m.makeShortTemp()
	if ok {
		temp = short
		spec.Hidden, spec.Writable = append(spec.Hidden, filepath.Dir(short)), append(spec.Writable, short)
	}
	spec.Env = append(spec.Env, "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp, "GIT_CEILING_DIRECTORIES="+string(m.dir))
	spec.Env = append(spec.Env, `JAVA_TOOL_OPTIONS=-Djava.io.tmpdir="`+temp+`" `+os.Getenv("JAVA_TOOL_OPTIONS")) // Java ignores TMPDIR.
	for _, dir := range given.objects {
		spec.Readable = append(spec.Readable, m.borrowedPath(dir))
	}
	if spec.Network {
		spec.Writable = append(spec.Writable, slices.DeleteFunc(packageStores(), func(dir string) bool {
			return within(dir, m.root) || within(m.root, dir)
		})...)
	}
	if err := ensureFolder(cache); err != nil {
		return err
	}
	if !spec.Kind.Confines() {
		return nil // Where nothing bars writing, the user's own caches serve.
	}
	for _, name := range cachedStores {
		for _, store := range existing(filepath.Join(userCache(), name)) {
			_ = os.Symlink(store, filepath.Join(cache, name)) // It may be there from the last command.
		}
	}
	spec.Env = append(spec.Env, "XDG_CACHE_HOME="+cache)
	for variable, name := range cacheVariables {
		spec.Env = append(spec.Env, variable+"="+filepath.Join(cache, name))
	}
	return nil
}
