package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net"
	"slices"
	"sync"
)

// unlimited is the capacity of a server that schedules any number of requests well by itself.
const unlimited = math.MaxInt

// Capacity is how many requests the server gets at a time.
func (c *Client) Capacity() int {
	switch {
	case c.refusals()&parallelFeature != 0:
		return 1
	case c.endpoint.Parallel > 0:
		return c.endpoint.Parallel
	case !c.isOwnServer():
		return unlimited
	}
	return max(c.facts.parallel, 1)
}

// turnFor gives a request its place. Its group counts only where the capacity of 1 is a guess.
func (c *Client) turnFor(r Request) *turn {
	t := &turn{capacity: c.Capacity(), started: make(chan struct{})}
	if c.endpoint.Parallel == 0 && c.facts.parallel == 0 && c.refusals()&parallelFeature == 0 {
		t.group = r.Group
	}
	return t
}

// sharedWindowSigns is how llama.cpp, alone or in LM Studio, ends all the requests under way when they
// fill the one window that its slots share by default. It does not tell beforehand that they share it.
var sharedWindowSigns = anyOf(`context size has been exceeded`)

// askInTurn waits for a turn at the server, and asks. If the request may have overflowed only because
// others ran beside it, it goes again alone, and so do later ones.
func (c *Client) askInTurn(ctx context.Context, r Request, on func(Delta)) (Reply, error) {
	if r.SkipQueue {
		return c.askSparing(ctx, r, on)
	}
	for {
		var reply Reply
		overlapped, err := c.queue().run(ctx, c.turnFor(r), r.Queued, func() (err error) {
			reply, err = c.askSparing(ctx, r, on)
			return err
		})
		refusal, refused := errors.AsType[*serverError](err)
		if !overlapped || !refused || !refusal.says(sharedWindowSigns) {
			return reply, err
		}
		c.refuse(parallelFeature)
		on(Delta{Notice: "The server's window is too small for several requests at once, so they will take turns."})
	}
}

// queues has a *queue for each server, shared by all the clients of the process.
var queues sync.Map

func (c *Client) queue() *queue {
	host := c.base.Hostname()
	if isLoopback(host) {
		host = "localhost"
	}
	address := net.JoinHostPort(host, cmp.Or(c.base.Port(), c.base.Scheme)) + c.base.Path
	q, _ := queues.LoadOrStore(address, new(queue))
	return q.(*queue)
}

// A queue gives turns at one server, in the order in which they were asked for.
type queue struct {
	mu               sync.Mutex
	running, waiting []*turn
}

// A turn is one request's place. Each has its own capacity, since clients of one server may differ in model or settings.
type turn struct {
	capacity   int           // the most requests under way, this one included, while it runs
	group      string        // if set, it may also run beside requests of that group alone
	started    chan struct{} // closed when the wait is over
	overlapped bool          // another request ran beside it; guarded by the queue's mu
}

// run calls request in its turn, and reports whether another ran beside it. Only if there is a wait
// is queued, which may be nil, told of its beginning and its end.
func (q *queue) run(ctx context.Context, t *turn, queued func(bool), request func() error) (overlapped bool, err error) {
	mustWait := q.join(t)
	defer func() { overlapped = q.leave(t) }()
	if mustWait {
		if err := t.wait(ctx, queued); err != nil {
			return false, err
		}
	}
	return false, request()
}

func (t *turn) wait(ctx context.Context, queued func(bool)) error {
	if queued != nil {
		queued(true)
		defer queued(false)
	}
	select {
	case <-t.started:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (q *queue) join(t *turn) (mustWait bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, t)
	q.startWaiting()
	return len(q.waiting) > 0
}

// leave gives up a turn, whether it waits or runs.
func (q *queue) leave(t *turn) (overlapped bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	isLeaving := func(other *turn) bool { return other == t }
	q.running, q.waiting = slices.DeleteFunc(q.running, isLeaving), slices.DeleteFunc(q.waiting, isLeaving)
	q.startWaiting()
	return t.overlapped
}

// startWaiting starts turns from the front for as long as there is room. q.mu must be held.
func (q *queue) startWaiting() {
	for len(q.waiting) > 0 && q.hasRoom(q.waiting[0]) {
		next := q.waiting[0]
		for _, other := range q.running {
			other.overlapped, next.overlapped = true, true
		}
		q.running, q.waiting = append(q.running, next), q.waiting[1:]
		close(next.started)
	}
}

func (q *queue) hasRoom(t *turn) bool {
	isFull := func(t *turn) bool { return len(q.running) >= t.capacity }
	isStranger := func(other *turn) bool { return t.group == "" || other.group != t.group }
	return !slices.ContainsFunc(q.running, isStranger) || !isFull(t) && !slices.ContainsFunc(q.running, isFull)
}
