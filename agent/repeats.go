package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/agentls/agentls/internal/model"
)

// repeats finds a model that has stopped getting anywhere.
type repeats struct {
	seen   map[[sha256.Size]byte]bool
	idle   int // steps in a row that brought nothing new
	faulty int // steps in a row whose calls were all malformed or cut off
}

const (
	warnAfter   = 2
	stopAfter   = 6
	faultyLimit = 4
)

// note records a step. A call is news unless it was made before, with the same result and the same stage.
// It adds a warning to the last result, and then gives an error.
func (r *repeats) note(calls []model.Call, results []model.Message, stage uint64) error {
	if r.seen == nil {
		r.seen = map[[sha256.Size]byte]bool{}
	}
	r.idle++
	for i, call := range calls {
		if key := sha256.Sum256(fmt.Append(nil, call.Name, string(call.Arguments), results[i].Text, stage)); !r.seen[key] {
			r.seen[key], r.idle = true, 0
		}
	}
	if r.faulty++; slices.ContainsFunc(calls, func(call model.Call) bool { return call.Fault == "" }) {
		r.faulty = 0
	}
	switch {
	case r.faulty >= faultyLimit:
		return errors.New("the model's calls keep coming out malformed or cut off; ask for a smaller change, or use another model")
	case r.idle >= stopAfter:
		return fmt.Errorf("the model keeps repeating the call %s; reword the request, or use another model", describe(calls[0]))
	case r.idle >= warnAfter:
		results[len(results)-1].Text += "\n[You have made this call before, with the same result. Do something else, or give your answer.]"
	}
	return nil
}
