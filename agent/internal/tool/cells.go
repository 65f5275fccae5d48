package tool

import (
	"errors"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/notebook"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/secret"
)

// notebookIn gives the notebook that a file holds, or nil. One that is broken is text like any other.
func notebookIn(name, text string) *notebook.Notebook {
	if !notebook.Named(name) {
		return nil
	}
	return notebook.Parse(text)
}

// view gives the cells of a notebook, and any other text as it is.
func (f *Files) view(name, text string) string {
	if book := notebookIn(name, text); book != nil {
		return book.View(f.Secrets.Mask)
	}
	return text
}

// brokenNote gives the line that opens the text of a notebook which cannot be shown as cells, or "".
func (f *Files) brokenNote(name string) string {
	if !notebook.Named(name) {
		return ""
	}
	text, _ := f.Stage.Read(name)
	if isBlank(text) || notebook.Parse(text) != nil {
		return ""
	}
	return "[not a valid notebook of nbformat 4, so it is read and edited as plain text]\n"
}

// inCells turns each hit in a notebook's JSON into the cell around it, and drops those that are in none.
func (f *Files) inCells(hits []index.Hit) (kept []index.Hit) {
	books := map[string]*notebook.Notebook{}
	for _, hit := range hits {
		if _, read := books[hit.Path]; !read && notebook.Named(hit.Path) {
			text, _ := f.Stage.Read(hit.Path)
			books[hit.Path] = notebook.Parse(text)
		}
		if book := books[hit.Path]; book != nil {
			hit.Line, hit.EndLine = book.CellAt(hit.Line)
			if hit.Line == 0 || placesOf(kept)[placeOf(hit)] {
				continue
			}
			lines := diff.Lines(f.Show(book.View(f.Secrets.Mask)))
			hit.Text = clipLine(lines[min(hit.Line, hit.EndLine-1, len(lines)-1)]) // the first line of its source
		}
		kept = append(kept, hit)
	}
	return kept
}

// restore gives what to stage, once the model has changed a file's shown text to after.
func (f *Files) restore(name, text, after string, legacy bool) (string, error) {
	book := notebookIn(name, text)
	if book == nil && notebook.Named(name) && notebook.IsView(after) && !notebook.IsView(text) {
		text = notebook.Empty
		book = notebook.Parse(text)
	}
	if book == nil {
		if notebook.Named(name) && isBlank(text) && !isBlank(after) && notebook.Parse(after) == nil {
			return "", notebook.ErrNoHeader
		}
		return f.restoreHidden(text, after, legacy)
	}
	cells, err := f.restoreHidden(book.View(f.Secrets.Mask), after, false)
	if err != nil {
		return "", err
	}
	changed, err := book.Apply(cells)
	switch {
	case err != nil:
		return "", err
	case secret.AddsMask(text, changed): // It was copied from an output.
		return "", errMask
	case changed == text && outputLines(after) != outputLines(f.ShowFile(name, text)) && outputLines(after) != "":
		return "", errors.New("the lines that start with #=> are a cell's output, which cannot be edited, so nothing was changed; edit its source")
	}
	return changed, nil
}

func outputLines(view string) string {
	return strings.Join(slices.DeleteFunc(diff.Lines(view), func(line string) bool { return !notebook.IsOutput(line) }), "")
}

// asCells gives content that is to replace a notebook as cells, also if the model has sent JSON, and a note if so.
// The model has not seen the outputs and the metadata in full, and would lose them.
func (f *Files) asCells(name, old, content string) (cells, note string, err error) {
	if notebookIn(name, old) == nil {
		return content, "", nil
	}
	if book := notebook.Parse(content); book != nil {
		return book.View(f.Secrets.Mask), "\nOnly the cells' kinds and sources were taken; the notebook keeps its own metadata and outputs.", nil
	}
	if !notebook.IsView(content) {
		return "", "", notebook.ErrNoHeader
	}
	return content, "", nil
}
