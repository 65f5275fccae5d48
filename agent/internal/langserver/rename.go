package langserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// ErrNoServer is wrapped by the error of Rename if no server is there for a place.
var ErrNoServer = errors.New("no language server")

// Place is the position of a name. Line and Column count from 1, and Column in bytes.
type Place struct {
	Path         string
	Line, Column int
}

// Rename gives the new decoded text of each file, by path, once the symbols declared at the places have the new name.
// holders are the files in which the old name occurs.
func (p *Pool) Rename(ctx context.Context, project Project, version workspace.Version, places []Place, to string, holders []string) (map[string]string, error) {
	var paths []string
	for _, place := range places {
		paths = append(paths, place.Path)
	}
	groups := assign(project.Root, project.Settings, paths)
	if len(groups) != 1 || len(groups[0].files) != len(paths) {
		return nil, fmt.Errorf("%w is set up for these files", ErrNoServer)
	}
	g := groups[0]
	if g.program == "" {
		return nil, fmt.Errorf("%w for %s: %w", ErrNoServer, g.language, g.missing())
	}
	if project.Progress != nil {
		project.Progress("Renaming with " + g.name)
	}
	var texts map[string]string
	var refused error
	err := p.use(ctx, project, g.recipe, func(ctx context.Context, s *server) error {
		r := renaming{server: s, to: to, edits: edits{}}
		err := r.prepare(ctx, version, slices.Concat(paths, holders))
		for _, place := range places {
			if err == nil {
				err = r.renameAt(ctx, place)
			}
		}
		if err == nil {
			texts, err = r.apply(r.edits)
		}
		if isRefusal(err) {
			refused, err = fmt.Errorf("%s refused: %s", g.name, s.phrase(err.Error())), nil
		}
		return err
	})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s failed: %w", g.name, err))
	}
	return texts, refused
}

func refuse(format string, args ...any) error { return refusal{words: fmt.Sprintf(format, args...)} }

// A renaming gathers the edits of several requests.
type renaming struct {
	*server
	to    string
	edits edits
}

// prepare opens the files that hold the name, and waits until the server knows them: some silently rename in no others.
func (r *renaming) prepare(ctx context.Context, version workspace.Version, holders []string) error {
	if err := r.show(ctx, version); err != nil {
		return err
	}
	if err := r.start(ctx); err != nil {
		return err
	}
	first, isGopls := holders[0], r.offers.command(diagnoseFiles)
	holders = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(holders))), func(name string) bool {
		return !r.recipe.serves(name) || isGopls && goIgnores(name)
	})
	switch {
	case r.offers.ServerInfo.Name == "rust-analyzer":
		return r.awaitRust(ctx)
	case r.recipe.name == "clangd" || r.recipe.name == "pyright" && !r.pulls():
		if err := r.awaitPushes(ctx, newAnswer(), holders); err != nil {
			return err
		}
	}
	r.openOnly(ctx, holders)
	if isGopls || !r.pulls() {
		return nil
	}
	return r.pull(ctx, newAnswer(), first)
}

func (r *renaming) renameAt(ctx context.Context, place Place) error {
	text, err := r.text(place.Path)
	if err != nil {
		return refuse("%s cannot be read: %v", place.Path, err)
	}
	lines := diff.Lines(text)
	if place.Line < 1 || place.Line > len(lines) || place.Column < 1 || place.Column > len(lines[place.Line-1]) {
		return refuse("%s has no line %d with a column %d", place.Path, place.Line, place.Column)
	}
	offset := place.Column - 1
	for _, line := range lines[:place.Line-1] {
		offset += len(line)
	}
	found, err := r.request(ctx, place.Path, offset)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return refuse("there is nothing to rename at %s:%d", place.Path, place.Line)
	}
	return r.add(ctx, found)
}

func (r *renaming) request(ctx context.Context, name string, offset int) (edits, error) {
	m, err := r.mapper(name)
	if err != nil {
		return nil, err
	}
	var reply workspaceEdit
	params := object{"textDocument": r.identify(name), "position": m.position(offset), "newName": r.to}
	if err := r.callAgain(ctx, protocol.MethodTextDocumentRename, params, &reply); err != nil {
		return nil, err
	}
	return r.decode(reply)
}

// add takes edits in. TypeScript stops at a re-export, with "new as old", so the rename is carried on from there.
// Turning its aliases off instead would change the key in an object such as { old }.
func (r *renaming) add(ctx context.Context, found edits) error {
	for name, list := range found {
		for _, e := range list {
			isReexport := r.recipe.language == "TypeScript" && e.text == r.to+" as "+e.old
			plain := edit{e.start, e.end, e.old, r.to}
			carriedOn := slices.Contains(r.edits[name], plain)
			switch {
			case carriedOn && (isReexport || e.text == e.old+" as "+r.to):
			case isReexport:
				r.edits[name] = append(r.edits[name], plain)
				further, err := r.request(ctx, name, e.start)
				if err == nil {
					err = r.add(ctx, further)
				}
				if err != nil {
					return err
				}
			default:
				r.edits[name] = append(r.edits[name], e)
			}
		}
	}
	return nil
}
