package tool

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/model"
)

const maxImageSize = 5 << 20

func (e *Env) readFile() Tool {
	type arguments struct {
		Path      string
		StartLine int `json:"start_line"`
		EndLine   int `json:"end_line"`
	}
	return New(Spec{
		Name: "read_file", Description: "Read a file, or a range of its lines.",
		Parameters: "path start_line?:integer end_line?:integer", Example: `{"path": "src/app.py"}`,
	}, func(_ context.Context, a arguments) (Result, error) {
		return e.Read(a.Path, a.StartLine, a.EndLine, e.Budget)
	})
}

// Read gives the lines from first to last (0 for the end) that fit in budget bytes, or an image.
// Lines carry no numbers: they cost tokens, and small models copy them into their edits.
func (e *Env) Read(written string, first, last, budget int) (Result, error) {
	if isImage.MatchString(path.Ext(written)) {
		return e.readImage(written)
	}
	name, text, err := e.Text(written)
	if err != nil {
		return Result{}, err
	}
	lines := diff.Lines(text)
	if first = max(first, 1); last <= 0 || last > len(lines) {
		last = len(lines)
	}
	if len(lines) == 0 {
		e.Seen.Set(name, "")
		return Result{Text: name + " is empty."}, nil
	}
	if first > last {
		return Result{}, fmt.Errorf("%s has lines 1 to %d, and start_line must not be past end_line", name, len(lines))
	}
	end, size := first, len(lines[first-1])
	for end < last && size+len(lines[end]) <= budget {
		size, end = size+len(lines[end]), end+1
	}
	e.Seen.show(name, text, first, end, len(lines))
	more := ""
	if end < last {
		more = fmt.Sprintf("; go on with start_line %d", end+1)
	}
	body := Clip(strings.Join(lines[first-1:end], ""), budget)
	return Result{Text: fmt.Sprintf("[%s, lines %d-%d of %d%s]\n%s", name, first, end, len(lines), more, body)}, nil
}

var (
	readHeader = regexp.MustCompile(`^\[.+, lines \d+-\d+ of \d+.*\]\n`)
	isImage    = regexp.MustCompile(`(?i)^\.(png|jpe?g)$`)
)

func (e *Env) readImage(written string) (Result, error) {
	name, err := e.Locate(written)
	if err != nil {
		return Result{}, err
	}
	data, err := e.Stage.Read(name)
	if err != nil {
		return Result{}, err
	}
	kind := http.DetectContentType([]byte(data))
	switch {
	case kind != "image/png" && kind != "image/jpeg":
		return Result{}, fmt.Errorf("%s is neither a PNG nor a JPEG image", name)
	case !e.Vision:
		return Result{}, fmt.Errorf("%s is an image, and this model cannot see images", name)
	case len(data) > maxImageSize:
		return Result{}, fmt.Errorf("%s is larger than the limit of %d MiB for an image", name, maxImageSize>>20)
	}
	return Result{Text: "[" + name + ", an image]", Images: []model.Image{{MediaType: kind, Data: []byte(data)}}}, nil
}
