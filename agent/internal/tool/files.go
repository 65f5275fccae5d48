package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/secret"
	"github.com/agentls/agentls/internal/workspace"
)

// Files is the project as the model may see it: staged, without what is private, and with secrets masked.
// It is safe to copy; a copy shares what the fields point to.
type Files struct {
	Stage    *workspace.Stage
	Index    func() (*index.Index, error) // nil without a project
	Excluded workspace.Exclusions
	Secrets  workspace.Secrets
	Seen     *Seen
	Budget   *Budget
	Vision   bool // whether the model takes images
	GrepOnly bool // whether grep stands in for the index, to measure what the index is worth

	installed bool // whether the stage's root is a folder of installed packages, and not the project
}

// FileTools gives the tools that find, read and change files.
func FileTools(f *Files) []Tool {
	finders := []Tool{Search(f), Grep(f), Symbol(f)}
	if f.GrepOnly {
		finders = []Tool{Grep(f)}
	}
	readers := []Tool{ReadFile(f), ListFiles(f)}
	writers := []Tool{EditFile(f), WriteFile(f), MoveFile(f), DeleteFile(f)}
	return slices.Concat(readers, finders, writers)
}

// Locate gives the project's name for a path, if the model may know of it.
func (f *Files) Locate(written string) (string, error) {
	name, err := f.Stage.Locate(strings.TrimSpace(written))
	if err != nil && f.installed {
		return "", fmt.Errorf("%s is a link out of the installed packages, and cannot be read; go on without it", written)
	}
	if err != nil {
		meant := withSameBaseName(f.visibleFiles("."), written) // Small models invent absolute paths, or start from the root with a slash.
		if rooted, found := strings.CutPrefix(written, "/"); found && slices.Contains(meant, rooted) {
			return f.Locate(rooted)
		}
		if len(meant) > 0 {
			err = fmt.Errorf("%w, such as %s", err, meant[0])
		}
		return "", err
	}
	// A link is private if its own name is. Git's folder is private because its config can hold tokens.
	asWritten, _ := filepath.Rel(f.Stage.Root, f.Stage.OnDisk(strings.TrimSpace(written)))
	linkIsExcluded := filepath.IsLocal(asWritten) && f.Excluded.Match(filepath.ToSlash(asWritten), false)
	if name != "." && (workspace.InGitFolder(name) || f.Excluded.Match(name, false) || linkIsExcluded) {
		return "", excludedError(written)
	}
	return name, nil
}

func excludedError(name string) error {
	return fmt.Errorf("%s is private and excluded from your view; go on without it", name)
}

// Text gives a file's name and its text as the model is shown it.
func (f *Files) Text(written string) (name, text string, err error) {
	name, err = f.Locate(written)
	if err != nil {
		return "", "", err
	}
	text, err = f.Stage.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", f.notFoundError(name)
	}
	if err == nil {
		err = f.checkReadable(name, text)
	}
	if err != nil {
		return "", "", err
	}
	return name, f.ShowFile(name, text), nil
}

func (f *Files) checkReadable(name, text string) error {
	switch {
	case f.Excluded.MatchText(name, text):
		return excludedError(name)
	case workspace.IsBinary(text):
		return fmt.Errorf("%s is a binary file of %d bytes, not text", name, len(text))
	}
	return nil
}

// Plain turns every line ending into a line feed, and each byte that is not UTF-8 into U+FFFD.
func Plain(text string) string {
	text, _ = workspace.LineFeeds(text)
	return strings.ReplaceAll(string([]rune(text)), "\r\n", "\n")
}

// Show gives a file's text as a model sees it: plain, and masked.
func (f *Files) Show(text string) string { return f.Secrets.Mask(Plain(text)) }

// ShowFile is Show for the whole text of a file. A notebook is shown as cells.
func (f *Files) ShowFile(name, text string) string { return f.Show(f.view(name, text)) }

// Query asks the index about the staged text. In a notebook, the hits count the lines of its cells.
func (f *Files) Query(ctx context.Context, q index.Query) ([]index.Hit, error) {
	if f.installed {
		return f.grepInstalled(ctx, q)
	}
	x, err := f.Index()
	if err != nil {
		return nil, err
	}
	q.Overlay, q.View = f.Stage.Overlay(), f.view
	if f.GrepOnly {
		return queryByGrep(ctx, x, q)
	}
	hits, err := x.Query(ctx, q)
	if q.Kind == "search" {
		hits = f.inCells(hits)
	}
	return hits, err
}

// MaskHits masks the text of each hit. It goes by the whole file, since a hit may hold only a part of a secret.
func (f *Files) MaskHits(hits []index.Hit) {
	f.maskHits(hits, func(_, text string) string { return f.Show(text) })
}

// maskHits is MaskHits for hits that count the lines which show gives.
func (f *Files) maskHits(hits []index.Hit, show func(name, text string) string) {
	const maxLineBytes = 300
	lines := map[string][]string{} // the masked lines by path, or nil for a file with no secret
	for i, hit := range hits {
		if _, read := lines[hit.Path]; !read {
			text, _ := f.Stage.Read(hit.Path)
			shown := show(hit.Path, text)
			lines[hit.Path] = nil
			if secret.HasMask(shown) {
				lines[hit.Path] = diff.Lines(shown)
			}
		}
		hits[i].Text = f.Secrets.Mask(hit.Text)
		masked := lines[hit.Path]
		if hit.Text != "" && hit.Line >= 1 && hit.Line <= len(masked) && secret.HasMask(masked[hit.Line-1]) {
			hits[i].Text = strings.TrimSpace(masked[hit.Line-1])
			if len(hits[i].Text) > maxLineBytes {
				hits[i].Text = strings.ToValidUTF8(hits[i].Text[:maxLineBytes], "") + "…"
			}
		}
	}
}
