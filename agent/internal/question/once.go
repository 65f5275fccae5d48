package question

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// Consent is an approval that is asked for once.
type Consent struct {
	Text string
	// File keeps the answer for later sessions. Without one, it lasts as long as the Asker.
	File string
	// Insist asks again after a denial.
	Insist bool
	// Implied allows it unasked, unless it has been denied.
	Implied bool
}

// Once gives the earlier answer, or else asks. answered is false if nobody was there, which is not remembered.
// The error says that the answer could not be stored; it holds for this Asker all the same.
func (a *Asker) Once(ctx context.Context, c Consent) (allowed, answered bool, err error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	earlier, isUnstored := a.unstored[c.File+c.Text]
	if !isUnstored {
		earlier = stored(c.File)
	}
	if c.Implied && earlier != deny {
		return true, true, nil
	}
	if earlier == allow || earlier == deny && !c.Insist {
		return earlier == allow, true, nil
	}
	given, _ := a.put(ctx, Approval, c.Text, []string{allow, deny})
	if given.text == "" {
		return false, false, nil
	}
	if c.File != "" {
		_ = os.MkdirAll(filepath.Dir(c.File), 0o700) // If this matters, the write fails.
		err = os.WriteFile(c.File, []byte(given.text+"\n"), 0o600)
	}
	delete(a.unstored, c.File+c.Text)
	if c.File == "" || err != nil {
		if a.unstored == nil {
			a.unstored = map[string]string{}
		}
		a.unstored[c.File+c.Text] = given.text
	}
	return given.text == allow, true, err
}

// stored gives the answer that a file keeps, or "".
func stored(file string) string {
	raw, _ := os.ReadFile(file)
	return strings.ToLower(strings.TrimSpace(workspace.Decode(raw)))
}
