package tool

import "cmp"

// Budget is how many bytes of the model's window the results of calls may take.
// Tools read it during a call, so its owner may change it only between calls.
type Budget struct {
	Result int // for one result
	Share  int // for each result of the calls under way, or 0 if they need not share
}

// Limit is how many bytes the result of a call may have.
func (b *Budget) Limit() int { return min(b.Result, cmp.Or(b.Share, b.Result)) }

// roomyResult is the budget of a result in a window of 32,000 tokens.
const roomyResult = 32_000

// Roomy reports whether the window is so large that a further step costs more than a longer result.
func (b *Budget) Roomy() bool { return b.Result >= roomyResult }

// unasked is how many bytes a result may have if the call does not say how much it wants. Every later request carries them.
func (b *Budget) unasked() int {
	if b.Roomy() {
		return min(b.Result/2, b.Limit())
	}
	return b.Limit()
}

// scale gives a count that suits a small window, made larger in step with a large one.
func (b *Budget) scale(count int) int {
	if b.Roomy() {
		return 2 * count * b.Result / roomyResult
	}
	return count
}
