//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A verifyCase is an edit that has been before the judge.
type verifyCase struct {
	name     string
	harmless bool
	change   change
	fault    string // the first that the judge found, if any
}

// BenchmarkVerify plants breakages and harmless edits in real projects, and compares the verdicts of agentls
// with those of each project's compiler and suite, run outside it. Run it with -benchtime 1x and a long -timeout.
// With -v it prints every case.
func BenchmarkVerify(b *testing.B) {
	for _, program := range []string{"gopls", "pyright", "tsc"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Fatalf("%v; make servers installs it into .tools/bin", err)
		}
	}
	useCache(b)
	var all []verifyResult
	for _, language := range languages {
		recipes, _ := filepath.Glob("testdata/verify/" + language.name + "-*.txt")
		for _, recipe := range recipes {
			b.Run(strings.TrimSuffix(filepath.Base(recipe), ".txt"), func(b *testing.B) {
				results := verifyProject(b, setUpProject(b, language, recipe))
				all = append(all, results...)
				for _, figure := range verifyFigures(results) {
					b.ReportMetric(figure.value, figure.name)
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
	printVerifyTable(all)
}

// verifyProject gives agentls the harmless edits, and the breakages that the judge catches.
func verifyProject(b *testing.B, p project) (results []verifyResult) {
	cases := judgeCases(b, p)
	proposer := startProposer(b, p.root)
	for _, c := range cases {
		result := verifyResult{verifyCase: c, language: p.language.name}
		if c.harmless || c.fault != "" {
			result.status, result.took = proposer.propose(b, c.change)
		}
		if result.missed() || result.blamed() || testing.Verbose() {
			// The log of a benchmark would be cut after ten lines.
			fmt.Printf("%s: %s\n", b.Name(), result)
		}
		results = append(results, result)
	}
	return results
}

// judgeCases makes each edit in the project's copy, and has the judge rule on it.
func judgeCases(b *testing.B, p project) (cases []verifyCase) {
	judge := newJudge(b, p)
	rule := func(name string, harmless bool) {
		c := verifyCase{name, harmless, p.takeChange(b), judge.newFault(b.Context())}
		if harmless && c.fault != "" {
			b.Fatalf("the edit %q is not harmless: %s", name, c.fault)
		}
		cases = append(cases, c)
		p.resetCopy(b)
	}
	for _, script := range p.harmless {
		runScript(b, p.copy, string(script.Data))
		rule(script.Name, true)
	}
	for _, breakage := range drawBreakages(b, p) {
		if err := os.Remove(filepath.Join(p.copy, breakage.from)); err != nil {
			b.Fatal(err)
		}
		writeIndexed(b, p.copy, breakage.to, []byte(breakage.text))
		rule(breakage.kind+" at "+breakage.place, false)
	}
	return cases
}
