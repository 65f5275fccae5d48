package testchange

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
)

// settings say which tests run, and how. The name "" stands for a whole file.
type settings map[string]string

// settingChanges gives the settings that differ. A new command is no change, since nothing ran by it before.
func (f file) settingChanges() (changes []evidence.TestChange) {
	before, _ := readSettings(f.Path, f.Before)
	after, commands := readSettings(f.To, f.After)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range names {
		if before[name] != after[name] && (before[name] != "" || !commands[name]) {
			changes = append(changes, f.change(evidence.Changes, name)...)
		}
	}
	return changes
}

var (
	runnerConfig = regexp.MustCompile(`^((jest|vitest|playwright|karma|ava|cypress)\.(config|conf|workspace)|\.mocharc)\.\w+$`)
	pytestKey    = regexp.MustCompile(`^(\S*pytest\S*) (addopts|testpaths|norecursedirs|python_(files|classes|functions)|xfail_strict|filterwarnings)$|^testenv commands$`)
	cargoKey     = regexp.MustCompile(`^\S+ (test|doctest|autotests|harness|default-members)$`)
	mavenSetting = regexp.MustCompile(`<(skipTests|maven\.test\.\w+(?:\.\w+)*|testFailureIgnore|testSourceDirectory)>[^<]*|` +
		`(?s:(maven-surefire-plugin)</artifactId>(?:\s*<version>[^<]*</version>)?(.*?)(?:</plugin>|$))`)
)

// readSettings gives a file's settings for tests, and which of them are commands.
func readSettings(name, text string) (found settings, commands map[string]bool) {
	if text == "" || dataPath.MatchString(name) {
		return nil, nil
	}
	switch base := path.Base(name); {
	case base == "package.json":
		return packageSettings(text)
	case slices.Contains([]string{"Makefile", "makefile", "GNUmakefile"}, base):
		return makeTargets(text)
	case slices.Contains([]string{"pyproject.toml", "pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"}, base):
		return sectionKeys(text, pytestKey), map[string]bool{"commands": true}
	case base == "Cargo.toml":
		return sectionKeys(text, cargoKey), nil
	case base == "pom.xml":
		return mavenSettings(text), nil
	case runnerConfig.MatchString(base):
		return settings{"": run(scan(script, text)).code(script, -1)}, nil
	case strings.HasPrefix(base, "vite.config."):
		return testBlocks(script, text), nil
	case base == "build.gradle" || base == "build.gradle.kts":
		return testBlocks(jvm, text), nil
	}
	return nil, nil
}

func packageSettings(text string) (settings, map[string]bool) {
	var manifest map[string]any
	_ = json.Unmarshal([]byte(text), &manifest) // A broken one has no test script either.
	found, commands := settings{}, map[string]bool{}
	for _, runner := range []string{"jest", "mocha", "ava", "vitest"} {
		if value, set := manifest[runner]; set {
			found[runner] = fmt.Sprint(value)
		}
	}
	scripts, _ := manifest["scripts"].(map[string]any)
	for name, value := range scripts {
		line := fmt.Sprint(value)
		isTest := name == "test" || name == "pretest" || name == "posttest" || strings.HasPrefix(name, "test:")
		if isTest && !strings.Contains(line, "no test specified") {
			found["scripts."+name], commands["scripts."+name] = line, true
		}
	}
	return found, commands
}

var testRule = regexp.MustCompile(`^(check|tests?(?:[-_][\w-]+)?) *:($|[^=])|^(\w*TEST\w*) *[:?+]?=`)

// makeTargets gives the rules for tests with their recipes, and the variables that are named for tests.
func makeTargets(text string) (settings, map[string]bool) {
	lines, commands, name := map[string][]string{}, map[string]bool{}, ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		code, _, _ := strings.Cut(line, "#")
		if match := testRule.FindStringSubmatch(code); match != nil {
			name = match[1] + match[3]
		} else if strings.TrimSpace(code) != "" && code[0] != '\t' {
			name = ""
		}
		if name != "" {
			lines[name], commands[name] = append(lines[name], strings.Fields(code)...), true
		}
	}
	return joined(lines), commands
}

var (
	keyLine     = regexp.MustCompile(`^\s{0,3}(?:ini_options\.)?([A-Za-z][\w-]*)\s*=(.*)`)
	sectionLine = regexp.MustCompile(`^\[+([\w.:-]+)\]`)
	hashComment = regexp.MustCompile(`(^|\s)[#;].*`)
	valueWord   = regexp.MustCompile(`[^\s,"'\[\]]+`)
)

// sectionKeys reads an INI or TOML file, and gives the keys for which "SECTION KEY" is wanted.
func sectionKeys(text string, wanted *regexp.Regexp) settings {
	words, section, key := map[string][]string{}, "", ""
	for line := range strings.Lines(text) {
		line = hashComment.ReplaceAllString(line, "")
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			section, key = match[1][:min(len(match[1]), maxNameBytes)], ""
		} else if match := keyLine.FindStringSubmatch(line); match != nil {
			key, line = match[1], match[2]
			if !wanted.MatchString(section + " " + key) {
				key = ""
			}
		}
		if key != "" {
			words[key] = append(words[key], valueWord.FindAllString(line, -1)...)
		}
	}
	return joined(words)
}

func mavenSettings(text string) settings {
	words := map[string][]string{}
	for _, match := range mavenSetting.FindAllStringSubmatch(text, -1) {
		name, value := match[1], match[0]
		if name == "" {
			name, value = match[2], match[3]
		}
		words[name] = append(words[name], strings.Join(strings.Fields(value), ""))
	}
	return joined(words)
}

// testBlocks gives the blocks that follow the word test, as in `test: {` or `tasks.withType<Test> {`.
func testBlocks(l *language, text string) settings {
	tokens, blocks := run(scan(l, text)), map[string][]string{}
	for i := 0; i < len(tokens); i++ {
		brace := i + 1
		for brace < i+4 && tokens.is(brace, ":", ">", "(", ")") {
			brace++
		}
		if tokens.is(i, "test", "Test", `"test"`) && tokens.is(brace, "{") {
			blocks["test"] = append(blocks["test"], tokens.inside(brace).code(l, -1))
			i = tokens.after(brace) - 1
		}
	}
	return joined(blocks)
}

func joined(parts map[string][]string) settings {
	found := settings{}
	for name, list := range parts {
		found[name] = strings.Join(list, " ")
	}
	return found
}
