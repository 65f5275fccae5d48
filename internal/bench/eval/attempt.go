//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// compete has one agent attempt each task that it has no result for.
func (e *evaluation) compete(ctx context.Context, name string, tasks []task) error {
	at := slices.IndexFunc(agents, func(a agent) bool { return a.name == name })
	if at < 0 {
		return fmt.Errorf("no such agent; there are %v", agentNames())
	}
	a := agents[at]
	install := sync.OnceValues(func() (string, error) {
		return output(ctx, "", append(os.Environ(), "CACHE="+e.cache), "sh", "-ec", a.install)
	})
	for _, t := range tasks {
		stem := filepath.Join(e.out, a.name, t.name)
		if _, err := os.Stat(stem + ".json"); err == nil {
			continue
		}
		if _, err := install(); err != nil {
			return err
		}
		if err := e.attempt(ctx, a, t, stem); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return nil
}

// attempt stores the result as stem.json, what happened as stem.log, and the model's traffic as stem.trace.
func (e *evaluation) attempt(ctx context.Context, a agent, t task, stem string) error {
	server, err := url.Parse(e.url)
	if err != nil {
		return err
	}
	p, err := e.setUp(ctx, t)
	home := filepath.Join(e.scratch, "home")
	if err := errors.Join(err, emptyFolder(home)); err != nil {
		return err
	}
	m := &meter{server: server, key: os.Getenv("EVAL_API_KEY")}
	front := httptest.NewServer(m)
	call := a.invoke(e, front.URL+server.Path, t.prompt())
	env := append(call.env, "HOME="+home, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", "HTTP_PROXY="+front.URL, "HTTPS_PROXY="+front.URL, "NO_PROXY=127.0.0.1")
	for name, text := range call.home {
		err = errors.Join(err, writeFile(filepath.Join(home, name), []byte(text)))
	}

	limited, cancel := context.WithTimeout(ctx, e.limit)
	start := time.Now()
	printed, _ := output(limited, p.dir, env, call.args...) // However it ends, the tests decide.
	r := result{Agent: a.name, Task: t.name, Seconds: time.Since(start).Seconds(), TimedOut: limited.Err() != nil}
	cancel()
	front.Close()
	if r.usage = m.usage; r.Input == 0 && !r.TimedOut {
		return fmt.Errorf("the model never answered, which says nothing about the agent:\n%s", printed)
	}

	change, _ := p.shell(ctx, "git add -A; git diff --cached $(git rev-list --max-parents=0 HEAD)")
	var verdict string
	verdict, r.Solved = p.judge(ctx)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	log.Printf("%s %s: solved %v, %.0f s, %+v", a.name, t.name, r.Solved, r.Seconds, r.usage)
	encoded, _ := json.Marshal(r)
	return errors.Join(
		writeFile(stem+".log", fmt.Appendf(nil, "%s\n== Output\n%s\n== Change\n%s\n== Tests\n%s", t.prompt(), printed, change, verdict)),
		writeFile(stem+".trace", m.trace.Bytes()),
		writeFile(stem+".json", encoded),
	)
}
