//go:build unix

// Eval has coding agents do the tasks in ../testdata/tasks with one model, and prints a table.
// It runs from the repository's root, and skips the runs that have a result; see docs/evaluation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

type evaluation struct {
	url, provider, model string
	settings             string
	window               int
	limit                time.Duration
	out, cache           string
	scratch              string // the same for every task, so that a server can reuse a prompt that names it
}

func main() {
	var e evaluation
	flag.StringVar(&e.url, "url", "", "the model server's OpenAI-compatible address, such as http://127.0.0.1:11434/v1; its key is read from EVAL_API_KEY")
	flag.StringVar(&e.provider, "provider", "", "agentls's name for that server, such as ollama or llamacpp")
	flag.StringVar(&e.model, "model", "", "the model's name")
	flag.StringVar(&e.settings, "settings", "", "more lines for agentls's config.toml")
	flag.IntVar(&e.window, "window", 16384, "the context window in tokens; load the model with it")
	flag.DurationVar(&e.limit, "limit", 10*time.Minute, "the time for one task")
	flag.StringVar(&e.out, "out", ".tools/eval/results", "the folder for results and traces; use one for each model")
	flag.StringVar(&e.cache, "cache", ".tools/eval/cache", "the folder for packages and peers")
	names := flag.String("agents", "agentls", "some of "+strings.Join(agentNames(), ","))
	pattern := flag.String("tasks", "", "a regular expression for the tasks' names, such as ^tune/")
	verify := flag.Bool("verify", false, "only check that each task fails before its reference fix and passes after")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := e.run(ctx, strings.Split(*names, ","), *pattern, *verify)
	stop()
	if err != nil {
		log.Fatal("eval: ", err)
	}
}

func (e *evaluation) run(ctx context.Context, names []string, pattern string, verify bool) (err error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	tasks, err := loadTasks(tasksFolder, wanted)
	if err != nil {
		return err
	}
	if e.cache, err = filepath.Abs(e.cache); err != nil {
		return err
	}
	if e.scratch, err = os.MkdirTemp("", "agentls-eval"); err != nil {
		return err
	}
	defer os.RemoveAll(e.scratch)
	switch {
	case verify:
		return e.verify(ctx, tasks)
	case e.url == "" || e.model == "":
		return errors.New("give -url and -model, as in: make eval EVAL='-url http://127.0.0.1:11434/v1 -provider ollama -model NAME'")
	}
	for _, name := range names {
		if err := e.compete(ctx, name, tasks); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	results, err := loadResults(e.out)
	if err == nil {
		fmt.Print(table(results))
	}
	return err
}

func (e *evaluation) verify(ctx context.Context, tasks []task) error {
	for _, t := range tasks {
		for _, fixed := range []bool{false, true} {
			project, err := e.setUp(ctx, t)
			if err == nil && fixed {
				_, err = project.script(ctx, "fix")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			if output, passed := project.judge(ctx); passed != fixed {
				return fmt.Errorf("%s: fixed is %v, but passed is %v:\n%s", t.name, fixed, passed, output)
			}
		}
		log.Println(t.name, "fails before its fix and passes after")
	}
	return nil
}
