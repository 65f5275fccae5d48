package suite

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// runsMembers is a script that runs those of a workspace's members, often after building them.
	runsMembers = regexp.MustCompile(`\b(turbo|lerna|nx|workspaces)\b|\b(npm|pnpm|bun)\s([^&;]*\s)?(-r|--recursive|--filter|-F|-ws)\b`)
	// onlyRunsMembers is one that does nothing but run each member's test script.
	onlyRunsMembers = regexp.MustCompile(`^(npm|pnpm|yarn|bun)( (run|test|-r|--recursive|-ws|(--)?workspaces|foreach|-A|--all|` +
		`(--filter|-F)[ =]['"]?\*\*?['"]?|--if-present|--parallel|--sequential|--stream|--no-bail))+$`)
)

// concernedPackages gives the packages whose tests bear on the one in dir. In a workspace, those are the top
// and the members that depend on it. Each runs alone, so that one's old failure cannot hide another's tests.
func concernedPackages(p project, dir string) []nodePackage {
	for folder := range upwards(dir) {
		top := readPackage(p, folder)
		patterns := memberPatterns(p, top)
		if len(patterns) == 0 || folder != dir && !isMember(patterns, pathFrom(folder, dir)) {
			continue
		}
		delegates := runsMembers.MatchString(top.script())
		if delegates && !onlyRunsMembers.MatchString(top.script()) {
			return []nodePackage{top}
		}
		members := membersOf(p, folder, patterns)
		if folder != dir {
			members = withDependants(readPackage(p, dir), members)
		}
		if !delegates || top.script() != readPackage(p.withoutProposal(), folder).script() {
			members = append(members, top)
		}
		return members
	}
	return []nodePackage{readPackage(p, dir)}
}

func memberPatterns(p project, top nodePackage) []string {
	var list struct{ Packages []string }
	// The list has one of three forms, and the other two fail to parse.
	_ = json.Unmarshal(top.Workspaces, &list.Packages)
	_ = json.Unmarshal(top.Workspaces, &list)
	_ = yaml.Unmarshal([]byte(p.read(path.Join(top.dir, "pnpm-workspace.yaml"))), &list)
	return list.Packages
}

var globToRegexp = strings.NewReplacer(`/\*\*`, `(/.*)?`, `\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)

func isMember(patterns []string, dir string) (member bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := regexp.MatchString("^"+globToRegexp.Replace(regexp.QuoteMeta(path.Clean(pattern)))+"$", dir); ok {
			member = !negated
		}
	}
	return member
}

func membersOf(p project, top string, patterns []string) (members []nodePackage) {
	for name := range p.files(top) {
		if dir := path.Dir(name); path.Base(name) == "package.json" && dir != top && isMember(patterns, pathFrom(top, dir)) {
			members = append(members, readPackage(p, dir))
		}
	}
	slices.SortFunc(members, func(a, b nodePackage) int { return strings.Compare(a.dir, b.dir) })
	return members
}

// withDependants gives a member and those that need it, directly or through others.
func withDependants(changed nodePackage, members []nodePackage) []nodePackage {
	found, seen := []nodePackage{changed}, map[string]bool{changed.dir: true}
	for i := 0; i < len(found); i++ {
		for _, member := range members {
			if !seen[member.dir] && member.needs(found[i].Name) {
				found, seen[member.dir] = append(found, member), true
			}
		}
	}
	return found
}
