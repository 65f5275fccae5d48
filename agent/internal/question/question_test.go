package question

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentls/agentls/agent/internal/policy"
)

// answering gives an asker whose user always gives one answer, and the questions that they were put.
func answering(t *testing.T, text string) (*Asker, *[]Question) {
	a, asked := &Asker{}, new([]Question)
	a.OnChange = func() {
		q := a.Waiting()
		if q == nil {
			return
		}
		*asked = append(*asked, *q)
		if err := a.Answer(q.ID, text, ""); err != nil {
			t.Fatal(err)
		}
	}
	return a, asked
}

func TestAlwaysCoversTheCommandAndNeverTheNetwork(t *testing.T) {
	a, asked := answering(t, "always")
	for _, text := range []string{"Run it?" + policy.WantsNetwork, "Run it?", "Run it?" + policy.WantsNetwork} {
		if answer, err := a.Approve(t.Context(), text, policy.Online); answer != allow || err != nil {
			t.Errorf("%q got %q, %v", text, answer, err)
		}
	}
	if len(*asked) != 2 || (*asked)[0].Text != (*asked)[1].Text {
		t.Errorf("the user was asked %+v", *asked)
	}
}

func TestTheAnswerThatLearnsComesLastAndKeepsItsCase(t *testing.T) {
	learn := policy.AlwaysHere + "CI=1 npm test"
	a, asked := answering(t, "Always in this project: ci=1 npm test")
	answer, _ := a.Approve(t.Context(), "Run it?", policy.Online, learn)
	if options := (*asked)[0].Options; answer != learn || !slices.Equal(options, []string{allow, always, policy.Online, deny, learn}) {
		t.Errorf("got %q of %q", answer, options)
	}
}

func TestAStoredDenialOutweighsAnImpliedConsent(t *testing.T) {
	a, asked := answering(t, "allow")
	consent := Consent{File: filepath.Join(t.TempDir(), "answer"), Implied: true}
	before, _, _ := a.Once(t.Context(), consent)
	if err := os.WriteFile(consent.File, []byte("\uFEFFDeny\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if after, _, _ := a.Once(t.Context(), consent); !before || after || len(*asked) > 0 {
		t.Errorf("allowed before: %v, after: %v; asked %+v", before, after, *asked)
	}
}
