package verify

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/suite"
)

// baselineLife bounds the harm of what no key shows, such as a dependency that the user installs.
const baselineLife = 15 * time.Minute

// Baselines keeps, for one session, each command's last run without the proposal.
// The zero value is ready, and safe for concurrent use.
type Baselines struct {
	mu   sync.Mutex // is held during a run, so that attempts side by side share it
	runs map[string]baseline
}

type baseline struct {
	suite.Run
	key string // of the files and the settings
	at  time.Time
}

// Forget has every command run anew.
func (b *Baselines) Forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs = nil
}

// baseline runs a command on the project without a round's proposal, unless it has already run on that very text.
func (c Config) baseline(ctx context.Context, r *round, name string, run func(context.Context, mirror.Command) (suite.Run, error)) (suite.Run, error) {
	b, before := c.Baselines, r.comparison.Before
	b.mu.Lock()
	defer b.mu.Unlock()
	command := c.Commands.On(before.Raw)
	command.Output = nil
	checks, _ := c.Log.Get()
	installs := len(slices.DeleteFunc(slices.Clone(checks), func(check evidence.Check) bool { return len(check.Lost) == 0 }))
	files := before.Hash(command.Root, c.Commands.Survey.Files(command.Root))
	key := fmt.Sprint(files, installs, command.Network, command.Timeout, command.Exclude)
	if old := b.runs[name]; old.key == key && time.Since(old.at) < baselineLife {
		return old.Run, nil
	}

	c.clearBackground()
	c.Commands.Events.Notice("Running it without the proposal, to see what fails anyway.")
	result, err := run(ctx, command)
	if err != nil {
		return result, err
	}
	if b.runs == nil {
		b.runs = map[string]baseline{}
	}
	b.runs[name] = baseline{result, key, time.Now()}
	return result, nil
}
