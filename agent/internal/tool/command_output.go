package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

type outputArguments struct {
	ID, Until, Pattern string
	Wait               float64
	Stop               bool
	Context, Page      int
	StartLine          int `json:"start_line"`
	EndLine            int `json:"end_line"`
}

// CommandOutput gives the tool that reads a background process or a long output, and stops a process.
// From then on, the results of commands refer to it.
func CommandOutput(c *Commands) Tool {
	c.pagesOutput = true
	return New(Spec{
		Name: "command_output",
		Description: "Get a background process's new output, or stop it. First waits up to wait seconds for it to exit, open its port " +
			"or print the regex until. With pattern or lines, searches or reads all the output of a process or a cut-off command.",
		Parameters: "id wait?:number until? stop?:boolean pattern? context?:integer start_line?:integer end_line?:integer page?:integer",
		Example:    `{"id": "1", "until": "compiled|error", "wait": 60}`, Effect: Acts, Bounded: true,
	}, func(ctx context.Context, a outputArguments) (string, error) {
		j, err := c.Processes.find(a.ID)
		if err != nil {
			return "", err
		}
		until, untilErr := compilePattern("until", a.Until)
		pattern, patternErr := compilePattern("pattern", a.Pattern)
		most, waitErr := c.seconds("wait", a.Wait)
		err = cmp.Or(untilErr, patternErr, waitErr)
		if err != nil {
			return "", err
		}
		selects := pattern != nil || a.StartLine != 0 || a.EndLine != 0 || a.Page != 0
		if j.process == nil {
			return c.readLines(j, a, pattern)
		}
		w := wait{most: most, until: until, listens: until == nil && len(j.process.Ports()) == 0}
		switch {
		case most > 0:
		case until != nil:
			w.most = 30 * time.Second
		case !selects && !a.Stop:
			w.most, w.quiet = 2*time.Second, 300*time.Millisecond // A watcher may be about to answer an edit.
		}
		err = c.awaitNew(ctx, j, w)
		if err != nil {
			return "", err
		}
		if a.Stop {
			c.Processes.stop("stopped", j)
		}
		if !selects {
			return c.readNew(ctx, j)
		}
		return c.readProcessLines(ctx, j, a, pattern)
	})
}

// compilePattern gives nil for an empty pattern.
func compilePattern(argument, pattern string) (*regexp.Regexp, error) {
	const longest = 1000
	if pattern == "" {
		return nil, nil
	}
	if len(pattern) > longest {
		return nil, fmt.Errorf("%s is longer than %d bytes; shorten it", argument, longest)
	}
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression (%w); put a backslash before a special character", argument, err)
	}
	return compiled, nil
}

// awaitNew shows a process the present text, and waits for what the model has not read.
func (c *Commands) awaitNew(ctx context.Context, j *job, w wait) error {
	if !j.runs() || w.most == 0 {
		return nil
	}
	err := c.sync(ctx)
	if err != nil {
		return err
	}
	c.Processes.mu.Lock()
	read := j.read
	c.Processes.mu.Unlock()
	return j.await(ctx, read, w)
}

// readProcessLines puts the state of a process before readLines.
func (c *Commands) readProcessLines(ctx context.Context, j *job, a outputArguments, pattern *regexp.Regexp) (string, error) {
	ended := !j.runs()
	err := c.sync(ctx)
	if err != nil {
		return "", err
	}
	text, err := c.readLines(j, a, pattern)
	if err != nil {
		return "", err
	}
	state, notes := j.runningState(), []string(nil)
	if ended {
		state, notes = c.conclude(j, text)
	}
	return joinReport(fmt.Sprintf("[process %s: %s]", j.id, state), text, notes), nil
}

// readLines gives a page of the lines that the arguments select.
func (c *Commands) readLines(j *job, a outputArguments, pattern *regexp.Regexp) (string, error) {
	const leastPage = 8 << 10
	text := j.output.Since(0).Text()
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	first, last := max(a.StartLine, 1), min(cmp.Or(a.EndLine, total), total)
	if first > last {
		return "", fmt.Errorf("the output has lines 1-%d; ask for some of those", total)
	}
	text = text[lineStart(text, first):lineStart(text, last+1)]
	if pattern != nil {
		text = matchingLines(text, first, pattern, max(a.Context, 0))
	}
	if pattern != nil && text == "" {
		return "", errors.New("no line matches; try a shorter pattern, or (?i) to ignore case")
	}
	budget := *c.Files.Budget
	budget.Result = min(budget.Result, max(leastPage, budget.Result/2))
	return budget.page(text, a.Page)
}

// lineStart gives the offset of a line, counted from 1, or else the text's length.
func lineStart(text string, number int) (offset int) {
	for line := range strings.Lines(text) {
		if number--; number <= 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

// matchingLines gives the lines that match and some around them, numbered from first as grep -n would.
func matchingLines(text string, first int, pattern *regexp.Regexp, around int) string {
	var out strings.Builder
	var before []string
	number, after := first, 0
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		switch match := pattern.FindStringIndex(line); {
		case match != nil:
			for i, earlier := range before {
				fmt.Fprintf(&out, "%d-%s\n", number-len(before)+i, near(earlier, 0))
			}
			fmt.Fprintf(&out, "%d:%s\n", number, near(line, match[0]))
			before, after = nil, around
		case after > 0:
			fmt.Fprintf(&out, "%d-%s\n", number, near(line, 0))
			after--
		case around > 0:
			before = append(before[max(0, len(before)-around+1):], line)
		}
		number++
	}
	return out.String()
}

// near cuts a long line down to the part around an offset.
func near(line string, offset int) string {
	const width = 600
	if len(line) <= width {
		return line
	}
	if start := min(offset-width/3, len(line)-width); start > 0 {
		return "…" + near(line[start:], 0)
	}
	return strings.ToValidUTF8(line[:width], "") + "…"
}

// restNote says how to see what an excerpt of a job's output leaves out.
func (c *Commands) restNote(j *job) string {
	if !c.pagesOutput {
		return "[To see what is left out, pipe the command to sed -n or grep.]"
	}
	return fmt.Sprintf("[To see what is left out, call command_output with id %s and a pattern or start_line.]", j.id)
}
