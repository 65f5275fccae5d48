package mirror

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/dirs"
)

// planMounts puts the tree at the project's path, and lets tools write to their caches without changing them.
func (m *mirror) planMounts(spec *sandbox.Spec, given *survey) error {
	if !m.shared {
		err := removeAll(m.dir.path("work"))
		if err != nil {
			return err
		}
	}
	for _, dir := range given.layers {
		m.addOverlay(spec, m.origin(dir), filepath.Join(m.tree, dir), sandbox.FailToStart)
	}
	for _, dir := range given.objects {
		spec.Binds = append(spec.Binds, sandbox.Bind{From: m.origin(dir), To: m.borrowedPath(dir)})
	}
	m.planTemp(spec)
	if err := m.planCaches(spec); err != nil {
		return err
	}
	spec.Binds = append(append(spec.Binds, given.outerIndexes...), sandbox.Bind{From: m.tree, To: m.root, Writable: true})
	return nil
}

func (m *mirror) addOverlay(spec *sandbox.Spec, lower, upper string, ifRefused sandbox.Fallback) {
	work := m.dir.path("work", strconv.Itoa(len(spec.Overlays)))
	spec.Overlays = append(spec.Overlays, sandbox.Overlay{Lower: lower, Upper: upper, Work: work, IfRefused: ifRefused})
}

// planTemp replaces /tmp, but keeps the folders in it that hold the project or that the environment names.
func (m *mirror) planTemp(spec *sandbox.Spec) {
	spec.Binds = append(spec.Binds, sandbox.Bind{From: m.dir.path(tempDir), To: "/tmp", Writable: true})
	var kept []string
	for _, text := range slices.Concat([]string{m.root, userCache()}, spec.Env, m.needed) {
		for _, match := range inTemp.FindAllStringSubmatch(text, -1) {
			if info, err := os.Lstat(match[1]); err == nil && info.IsDir() && !slices.Contains(kept, match[1]) {
				kept = append(kept, match[1])
				spec.Binds = append(spec.Binds, sandbox.Bind{From: match[1], To: match[1]})
			}
		}
	}
	spec.Env = append(spec.Env, "TMPDIR=/tmp")
}

var inTemp = regexp.MustCompile(`(?:^|[=:])(/tmp/[^/:]+)`)

// planCaches covers each cache with an overlay. The user's cache folder holds the mirror, which overlayfs
// refuses, so it is put together from its parts.
func (m *mirror) planCaches(spec *sandbox.Spec) error {
	for _, dir := range existing(userCache()) {
		own := m.dir.path("cache-layers")
		if err := ensureFolder(own); err != nil {
			return err
		}
		for _, child := range subfolders[string](dir) {
			name := filepath.Base(child)
			if within(child, string(m.dir)) {
				continue
			}
			if err := ensureFolder(filepath.Join(own, name)); err != nil {
				return err
			}
			ifRefused := sandbox.ShowUpperOnly
			if slices.Contains(cachedStores, name) {
				ifRefused = sandbox.ShowLowerReadOnly
			}
			m.addOverlay(spec, child, filepath.Join(own, name), ifRefused)
		}
		spec.Binds = append(spec.Binds, sandbox.Bind{From: own, To: dir, Writable: true})
	}
	return m.planStores(spec)
}

// planStores does the same for the folders that tools keep elsewhere.
func (m *mirror) planStores(spec *sandbox.Spec) error {
	stores := append(packageStores(), toolFolder("GRADLE_USER_HOME", ".gradle"), inHome(".local/share/pnpm"), inHome(".bun/install"))
	for variable, name := range cacheVariables {
		dir := os.Getenv(variable)
		if variable == "npm_config_cache" {
			dir = toolFolder(variable, ".npm")
		}
		if len(existing(dir)) > 0 {
			stores = append(stores, dir)
		} else if dir != "" {
			spec.Env = append(spec.Env, variable+"="+filepath.Join(userCache(), name))
		}
	}
	covered := append(existing(userCache()), m.root)
	for _, dir := range existing(stores...) {
		if slices.ContainsFunc(covered, func(c string) bool { return within(c, dir) }) {
			continue
		}
		covered = append(covered, dir)
		own := m.dir.path("store-layers", dirs.ProjectKey(dir))
		if err := os.MkdirAll(own, 0o700); err != nil {
			return err
		}
		m.addOverlay(spec, dir, own, sandbox.ShowLowerReadOnly)
		spec.Binds = append(spec.Binds, sandbox.Bind{From: own, To: dir, Writable: true})
	}
	return nil
}
