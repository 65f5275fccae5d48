package attempt

import "sync/atomic"

// Commit is the message of the commit that an attempt proposes, or "". It is safe for concurrent use.
type Commit interface {
	Message() string
	Propose(message string)
}

// forkedCommit is the Commit of a fork, of which nobody is told.
type forkedCommit struct{ message atomic.Value }

func forkCommit(c Commit) Commit {
	fork := &forkedCommit{}
	fork.Propose(c.Message())
	return fork
}

func (c *forkedCommit) Message() string {
	message, _ := c.message.Load().(string)
	return message
}

func (c *forkedCommit) Propose(message string) { c.message.Store(message) }
