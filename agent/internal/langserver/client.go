package langserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/sandbox"
)

// A client is the connection to one running server.
type client struct {
	conn    jsonrpc2.Conn
	process *sandbox.Process
	alive   context.Context // its cause says why the server ended
	end     context.CancelCauseFunc
	budget  atomic.Int64
	options object
	inbox   inbox
	waited  time.Duration // for the server's answers, in all
}

// A refusal is a server's error in answer to a request. The server is still sound.
type refusal struct {
	code  jsonrpc2.Code
	words string
}

func (r refusal) Error() string { return r.words }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// connect starts a server in a mirror.
func connect(ctx context.Context, held *mirror.Held, launch mirror.Launch, options object) (*client, error) {
	c := &client{options: options, inbox: newInbox()}
	c.budget.Store(maxOutput)
	from, to := io.Pipe()
	stderr := &complaint{budget: &c.budget}
	launch.Output, launch.Stderr = to, stderr
	process, err := held.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	c.process = process
	c.alive, c.end = context.WithCancelCause(context.Background())
	context.AfterFunc(c.alive, func() {
		from.Close()
		process.Stop()
	})
	go func() {
		exit, err := process.Wait()
		if !errors.Is(err, errFlood) {
			err = errors.New(strings.TrimSuffix(fmt.Sprintf("it exited with status %d: %s", exit, stderr.line()), ": "))
		}
		to.CloseWithError(err)
	}()
	frames := &stream{jsonrpc2.NewHeaderStream(writeOnly{process.Stdin}), bufio.NewReaderSize(from, 64<<10), &c.budget, c.end}
	c.conn = jsonrpc2.NewConn(frames, jsonrpc2.WithCodec(codec{}))
	c.conn.Go(context.Background(), c.handle)
	return c, nil
}

// stop returns once no process of the server is left.
func (c *client) stop() {
	c.end(errors.New("it was stopped"))
	c.process.Stop()
}

// call makes a request. If ctx ends first, so does the server.
func (c *client) call(ctx context.Context, method string, params, result any) error {
	defer context.AfterFunc(ctx, c.stop)() // A write to a server that does not read ends no other way.
	defer c.count(time.Now())
	var raw json.RawMessage
	_, err := c.conn.Call(ctx, method, params, &raw)
	if answer, ok := errors.AsType[*jsonrpc2.Error](err); ok && c.alive.Err() == nil {
		return refusal{answer.Code, answer.Message}
	}
	if err != nil || c.alive.Err() != nil { // An answer can follow the nonsense that ends a server.
		return c.whyEnded(ctx)
	}
	if result != nil && len(raw) > 0 && json.Unmarshal(raw, result) != nil {
		return errNonsense
	}
	return nil
}

// callAgain repeats a request that the server gave up because it was still taking in changes.
func (c *client) callAgain(ctx context.Context, method string, params, result any) error {
	const tries, serverCancelled, requestCancelled = 20, -32802, -32800 // Between the two lies "content modified".
	for try := 1; ; try++ {
		err := c.call(ctx, method, params, result)
		if r, ok := errors.AsType[refusal](err); !ok || r.code < serverCancelled || r.code > requestCancelled || try == tries {
			return err
		}
	}
}

// notify has no error, since the request that follows it will have the same.
func (c *client) notify(ctx context.Context, method string, params any) {
	defer context.AfterFunc(ctx, c.stop)()
	_ = c.conn.Notify(ctx, method, params)
}

// whyEnded waits for the reason for a broken connection, which comes once the process is gone.
func (c *client) whyEnded(ctx context.Context) error {
	select {
	case <-c.alive.Done():
		return context.Cause(c.alive)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *client) count(since time.Time) { c.waited += time.Since(since) }

// handle takes notifications in order, and answers every request, since servers hang on one that is not.
func (c *client) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	err := c.inbox.receive(request.Method(), request.Params())
	if err != nil {
		c.end(errNonsense)
	}
	if !request.IsCall() {
		return nil, nil
	}
	var answer any
	switch request.Method() {
	case "workspace/configuration":
		var params struct{ Items []struct{ Section string } }
		_ = json.Unmarshal(request.Params(), &params) // Then it has asked for nothing.
		values := make([]any, len(params.Items))
		for i, item := range params.Items {
			values[i] = c.options[item.Section]
		}
		answer = values
	case "workspace/applyEdit":
		answer = object{"applied": false}
	}
	jsonrpc2.Async(ctx) // The reader must go on while the server is too busy to take the answer.
	return answer, nil
}
