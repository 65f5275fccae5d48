package question

import "context"

// Choose asks for an approval with options of its own, so that a front end that allows everything cannot give it.
// The answer is empty if nobody is there, or if ctx ends.
func (a *Asker) Choose(ctx context.Context, text string, options ...string) string {
	a.asking.Lock()
	defer a.asking.Unlock()
	given, _ := a.put(ctx, Approval, text, options)
	return given.text
}
