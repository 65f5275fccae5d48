package chatfile

import (
	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
)

// proposal follows the state of a session's hunks. Unlike agent.Status.After, it costs a delta no more than its size.
type proposal struct {
	hunks    map[string]hunkState // by id
	verdict  string
	headline string   // the verdict as a sentence
	evidence []string // its lines
}

type hunkState struct{ path, state string }

// update takes in a status, which is whole if delta is nil. The first must be whole.
func (p *proposal) update(status agent.Status, delta *agent.Delta) {
	p.verdict, p.headline, p.evidence = status.Verdict, DescribeVerdict(status), evidenceLines(status)
	if delta == nil {
		p.hunks = map[string]hunkState{}
		delta = &agent.Delta{Hunks: status.Hunks}
	}
	for _, id := range delta.Dropped {
		delete(p.hunks, id)
	}
	for _, h := range delta.Hunks {
		p.hunks[h.ID] = hunkState{h.Path, h.State}
	}
}

// pending gives the ids of the pending hunks, in no order.
func (p *proposal) pending() (ids []string) {
	for id, h := range p.hunks {
		if h.state == workspace.Pending {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *proposal) hasPendingIn(name string) bool {
	for _, h := range p.hunks {
		if h.state == workspace.Pending && h.path == name {
			return true
		}
	}
	return false
}
