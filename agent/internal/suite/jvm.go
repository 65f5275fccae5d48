package suite

import (
	_ "embed"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/mirror"
)

const (
	jvmSources  = "*.java *.kt *.scala *.groovy"
	gradleFiles = "settings.gradle settings.gradle.kts build.gradle build.gradle.kts"
)

var (
	maven  = ecosystem{sources: jvmSources, manifests: "pom.xml", setup: "pom.xml maven.config junit-platform.properties testng.xml", find: findMaven}
	gradle = ecosystem{sources: jvmSources, manifests: gradleFiles, setup: "*.gradle *.gradle.kts gradle.properties junit-platform.properties", find: findGradle}
)

var mavenModule = regexp.MustCompile(`<(?:module|subproject)>\s*([^<]*?)\s*</`)

func findMaven(p project, dir string) ([]Suite, string) {
	for folder := range upwards(dir) {
		for _, module := range mavenModule.FindAllStringSubmatch(p.read(path.Join(folder, "pom.xml")), -1) {
			if path.Join(folder, strings.TrimSuffix(module[1], "pom.xml")) == dir {
				dir = folder
			}
		}
	}
	return jvmSuite(p, dir, "mvn", "mvnw", "mvnw.cmd")
}

func findGradle(p project, dir string) ([]Suite, string) {
	for folder := range upwards(dir) {
		if p.first(folder, "settings.gradle settings.gradle.kts") != "" {
			dir = folder
			break
		}
	}
	return jvmSuite(p, dir, "gradle", "gradlew", "gradlew.bat")
}

func jvmSuite(p project, dir, tool, wrapper, windowsWrapper string) ([]Suite, string) {
	hasTests := p.anyFile(dir, func(name string) bool {
		inside, _ := relative(dir, name)
		return matches(jvmSources, name) && strings.Contains(strings.ToLower(inside), "test")
	})
	command := tool
	switch {
	case !hasTests:
		return nil, noTests
	case onWindows && p.hasFile(path.Join(dir, windowsWrapper)):
		command = `.\` + windowsWrapper
	case !onWindows && p.mode(path.Join(dir, wrapper))&0o100 != 0:
		command = "./" + wrapper
	case !onWindows && p.hasFile(path.Join(dir, wrapper)):
		command = "sh " + wrapper
	case !installed(tool):
		return nil, notInstalled(tool)
	}
	return []Suite{{Command: command + " test", dir: dir, newRunner: func() runner { return &jvmRunner{dir: dir, gradle: tool == "gradle"} }}}, ""
}

//go:embed scripts/init.gradle
var gradleScript []byte

// jvmRunner runs Maven or Gradle, which write JUnit reports into each module's build folder.
type jvmRunner struct {
	dir     string
	gradle  bool
	stale   map[string]time.Time // the reports that were there before the run
	crash   ends                 // what Surefire says of a JVM that died
	inCrash bool
}

// forkDied starts Surefire's account of a JVM that crashed, exited or timed out. No report tells of that,
// and Surefire 2 lets the build succeed when failed tests are ignored.
var forkDied = regexp.MustCompile(`^(\[ERROR\] )?(\S+Exception: )?` +
	`(The forked VM terminated without|There was an error in the forked process|There was a timeout (or other error )?in the fork)`)

func (r *jvmRunner) read(line string, _ *log) string {
	r.inCrash = forkDied.MatchString(line) || r.inCrash && !strings.HasPrefix(line, "[INFO]")
	if r.inCrash && !strings.Contains(line, "Command was ") {
		r.crash.add(line)
	}
	return line
}

// start makes failed tests no failure of the build, which would skip the modules that depend on theirs.
func (r *jvmRunner) start(site mirror.Site, online bool) (arguments string, env []string, err error) {
	r.stale = r.reports(site.Tree.FS())
	arguments = " --batch-mode --fail-at-end -Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0"
	if r.gradle {
		arguments = " --continue --no-daemon --console=plain --init-script " + quote(filepath.Join(site.ScratchPath, "init.gradle"))
		err = site.Scratch.WriteFile("init.gradle", gradleScript, 0o644)
	}
	if !online {
		arguments += " --offline"
	}
	return arguments, nil, err
}

// reports gives the time of each report in the build.
func (r *jvmRunner) reports(tree fs.FS) map[string]time.Time {
	found := map[string]time.Time{}
	_ = fs.WalkDir(tree, r.dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != r.dir && matches(".* node_modules classes test-classes junitreports", name):
			return fs.SkipDir
		case matches("TEST-*.xml", name) && (strings.Contains(name, "surefire-reports/") || strings.Contains(name, "test-results/")):
			info, err := entry.Info()
			if err == nil {
				found[name] = info.ModTime()
			}
		}
		return nil
	})
	return found
}

// objectAddress is what Java prints for a parameter that has no text of its own. It differs from run to run.
var objectAddress = regexp.MustCompile(`@[0-9a-f]{5,8}\b|\$\$Lambda[$/\w]*`)

func (r *jvmRunner) finish(site mirror.Site, l *log) {
	l.named = true
	if crash := r.crash.String(); crash != "" {
		l.add("the tests' JVM", broken, crash)
		l.stopsEarly = true
	}
	reports := r.reports(site.Tree.FS())
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		if !reports[name].Equal(r.stale[name]) {
			readReport(site.Tree.FS(), name, l, junitReader(jvmCase))
		}
	}
}

func jvmCase(c junitCase) (name string, isFile bool) {
	return strings.TrimSuffix(c.Class+"."+objectAddress.ReplaceAllString(c.Name, ""), "."), false
}

func (*jvmRunner) explains(int, results) bool { return false }
