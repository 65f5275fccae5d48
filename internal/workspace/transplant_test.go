package workspace

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/diff"
)

// Texts of few distinct lines can be compared in many ways, so an edit has no certain place in them.
func TestAcceptedHunksReachAStoredTextExactly(t *testing.T) {
	const rest = "one\ntwo\nthree\n"
	random := rand.New(rand.NewPCG(1, 2))
	mutate := func(text string) string {
		lines := diff.Lines(text)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(2)), diff.Lines(strings.Repeat(string("ab}"[random.IntN(3)])+"\n", random.IntN(3)))...)
		}
		return strings.Join(lines, "")
	}
	for range 1000 {
		versions := []string{mutate(mutate(mutate("a\nb\n}\n")))}
		mine := []string{"", "mine\n"}[random.IntN(2)]
		var f AcceptedFile
		for range 1 + random.IntN(3) {
			before := versions[len(versions)-1]
			after := mutate(before)
			versions, f.Text = append(versions, after), after+rest+mine
			f.rewrites = append(f.rewrites, rewrite{f.Text, diff.Compute(f.Text, before+rest+mine)})
		}
		byHand := random.IntN(len(versions)) // how many accepts the user has committed
		got, err := f.Onto(versions[byHand] + rest)
		mayRefuse := byHand > 0 && mine != ""
		if got != versions[len(versions)-1]+rest && (err == nil || !mayRefuse) {
			t.Errorf("%q and %q onto number %d: got %q, %v", versions, mine, byHand, got, err)
		}
	}
}
