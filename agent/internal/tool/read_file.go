package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/agentls/agentls/agent/internal/deps"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/model"
)

const maxImageSize = 5 << 20

// ReadFile gives the tool that reads lines of a file, or an image.
func ReadFile(f *Files) Tool {
	type arguments struct {
		Path      string
		StartLine int `json:"start_line"`
		EndLine   int `json:"end_line"`
		Column    int
		Limit     int
		ViewRange []int `json:"view_range"`
	}
	return New(Spec{
		Name: "read_file", Description: "Read a file, or a range of its lines.",
		More: "Here and in the other tools that read, path may start with a dependency's name (react/index.js, net/http, requests.api) " +
			"or be the absolute path of its file. A notebook is read and edited as cells, each under a line like # %% [code].",
		Parameters: "path start_line?:integer end_line?:integer column?:integer -limit?:integer -view_range?:array",
		Example:    `{"path": "src/app.py"}`, Bounded: true,
	}, func(_ context.Context, a arguments) (Result, error) {
		if len(a.ViewRange) == 2 {
			a.StartLine, a.EndLine = a.ViewRange[0], a.ViewRange[1]
		}
		if a.Limit > 0 && a.EndLine == 0 {
			a.EndLine = max(a.StartLine, 1) + a.Limit - 1
		}
		files, name, err := f.reach(a.Path)
		if err != nil {
			return Result{}, err
		}
		if files.isFolder(name) && (files.installed || deps.Installed(name) != "") {
			listing, err := files.list(selection{under: name})
			return Result{Text: files.origin() + files.copyNote(name) + listing}, err
		}
		result, err := files.read(name, a.StartLine, a.EndLine, a.Column, f.Budget.Limit())
		if err == nil && files.installed {
			f.Seen.recordInstalled(strings.TrimSpace(a.Path))
		}
		result.Text = files.origin() + files.copyNote(name) + files.brokenNote(name) + result.Text
		return result, err
	})
}

// Read gives the lines from first to last (0 for the end) that fit in budget bytes, or an image.
// Lines carry no numbers: they cost tokens, and small models copy them into their edits.
func (f *Files) Read(written string, first, last, budget int) (Result, error) {
	return f.read(written, first, last, 1, budget)
}

func (f *Files) read(written string, first, last, column, budget int) (Result, error) {
	if imageExtension.MatchString(path.Ext(written)) {
		return f.readImage(written)
	}
	name, text, err := f.Text(written)
	if err != nil {
		return Result{}, err
	}
	lines := diff.Lines(text)
	first = max(first, 1)
	if last <= 0 || last > len(lines) {
		last = len(lines)
	}
	if len(lines) == 0 {
		f.Seen.Set(name, "")
		return Result{Text: name + " is empty."}, nil
	}
	if first > last {
		return Result{}, fmt.Errorf("%s has lines 1 to %d, and start_line must not be past end_line", name, len(lines))
	}
	if column > 1 || len(lines[first-1]) > budget {
		return f.readPart(name, text, lines, first, max(column, 1), budget)
	}
	end, size := first, len(lines[first-1])
	for end < last && size+len(lines[end]) <= budget {
		size, end = size+len(lines[end]), end+1
	}
	f.Seen.recordLines(name, text, first, end, len(lines))
	more := ""
	if end < last {
		more = fmt.Sprintf("; go on with start_line %d", end+1)
	}
	body := strings.Join(lines[first-1:end], "")
	return Result{Text: fmt.Sprintf("[%s, lines %d-%d of %d%s]\n%s", name, first, end, len(lines), more, body)}, nil
}

// readPart gives as much of one line, from a column on, as fits in budget bytes.
func (f *Files) readPart(name, text string, lines []string, number, column, budget int) (Result, error) {
	line := []rune(lines[number-1])
	if column > len(line) {
		return Result{}, fmt.Errorf("line %d of %s has %d characters, and column must not be past them", number, name, len(line))
	}
	last := column
	for size := utf8.RuneLen(line[column-1]); last < len(line) && size+utf8.RuneLen(line[last]) <= budget; last++ {
		size += utf8.RuneLen(line[last])
	}
	contiguous := f.Seen.recordColumns(name, text, number, column, last)
	if contiguous && last == len(line) {
		f.Seen.recordLines(name, text, number, number, len(lines))
	}
	more := ""
	if last < len(line) {
		more = fmt.Sprintf("; go on with start_line %d and column %d", number, last+1)
	} else if number < len(lines) {
		more = fmt.Sprintf("; go on with start_line %d", number+1)
	}
	header := fmt.Sprintf("[%s, lines %d-%[2]d of %d, characters %d-%d of %d%s]\n", name, number, len(lines), column, last, len(line), more)
	return Result{Text: header + string(line[column-1:last])}, nil
}

var (
	readHeader     = regexp.MustCompile(`^\[.+, lines \d+-\d+ of \d+.*\]\n`)
	imageExtension = regexp.MustCompile(`(?i)^\.(png|jpe?g)$`)
)

func (f *Files) readImage(written string) (Result, error) {
	name, err := f.Locate(written)
	if err != nil {
		return Result{}, err
	}
	data, err := f.Stage.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, f.notFoundError(name)
	}
	if err != nil {
		return Result{}, err
	}
	kind := http.DetectContentType([]byte(data))
	switch {
	case kind != "image/png" && kind != "image/jpeg":
		return Result{}, fmt.Errorf("%s is neither a PNG nor a JPEG image", name)
	case !f.Vision:
		return Result{}, fmt.Errorf("%s is an image, and this model cannot see images", name)
	case len(data) > maxImageSize:
		return Result{}, fmt.Errorf("%s is larger than the limit of %d MiB for an image", name, maxImageSize>>20)
	}
	return Result{Text: "[" + name + ", an image]", Images: []model.Image{{MediaType: kind, Data: []byte(data)}}}, nil
}
