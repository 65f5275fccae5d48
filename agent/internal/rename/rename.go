// Package rename gives a symbol another name, everywhere or nowhere. A language server makes the edits, the index adds
// those that the server skips, and both check the outcome before it is staged.
package rename

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// Request is a rename to make in a stage.
type Request struct {
	Name, To string // a symbol as the index takes it, and its new name
	All      *bool  // whether uses on values of unknown type are renamed; if nil, they make it refuse
	Stage    *workspace.Stage
	Index    *index.Index
	Servers  *langserver.Pool
	Project  langserver.Project
}

// Result is a rename that is staged.
type Result struct {
	From, To     string
	Declarations []index.Hit        // that have the new name; the one that was asked for is first
	Changes      []workspace.Change // of the staged texts, by path
	Unchecked    []string           // why the server passed over some of those files
	Remaining    []index.Hit        // lines that still have the old name and may mean the symbol, likeliest first
}

// Run makes a rename. With an error, which is for a model to read, the stage is as it was.
func Run(ctx context.Context, request Request) (Result, error) {
	j := &job{Request: request, before: request.Stage.Overlay()}
	target, err := j.resolve(ctx)
	if err != nil {
		return Result{}, err
	}
	j.from, j.To = target[0].Name, strings.TrimPrefix(j.To, target[0].Container+".")
	if err := checkNames(target[0], j.To); err != nil {
		return Result{}, err
	}
	family, err := j.family(ctx, j.before, target)
	if err != nil {
		return Result{}, err
	}
	if err := j.readHolders(ctx); err != nil {
		return Result{}, err
	}
	result, err := j.try(ctx, family)
	if err != nil && isGo(target[0].Path) && len(family) > len(target) && !errors.Is(err, langserver.ErrNoServer) {
		// A Go type may fit an interface by chance, and need its method's name for another. The server knows which are tied.
		if alone, errAlone := j.try(ctx, target); errAlone == nil {
			result, err = alone, nil
			// It cannot know of a type assertion, so the model is shown the declarations that keep the name.
			result.Remaining = slices.Concat(family[len(target):], result.Remaining)
		}
	}
	if err != nil {
		return Result{}, err
	}
	if err := j.stage(ctx, result.Changes); err != nil {
		return Result{}, err
	}
	return result, nil
}

// A job works on the files as they were when it began.
type job struct {
	Request
	from     string
	before   map[string][]byte // the stage's overlay, and the holders
	holders  []string          // the files that have the old name, without those that are excluded or ignored
	mentions []index.Hit       // their lines that have it
}

func (j *job) ask(ctx context.Context, overlay map[string][]byte, kind, target string) ([]index.Hit, error) {
	return j.Index.Query(ctx, index.Query{Kind: kind, Target: target, Overlay: overlay})
}

func (j *job) readHolders(ctx context.Context) (err error) {
	j.mentions, err = j.ask(ctx, j.before, "grep", `(^|[^\pL\pN_])`+regexp.QuoteMeta(j.from)+`($|[^\pL\pN_])`)
	held := map[string][]byte{}
	for _, hit := range j.mentions {
		if held[hit.Path] != nil {
			continue
		}
		held[hit.Path] = j.before[hit.Path]
		if held[hit.Path] == nil {
			text, _ := j.Stage.Read(hit.Path) // One that cannot be read is refused if it needs a change.
			held[hit.Path] = append([]byte{}, text...)
		}
	}
	maps.DeleteFunc(held, func(_ string, text []byte) bool { return len(text) == 0 })
	j.holders = slices.Sorted(maps.Keys(held))
	maps.Copy(j.before, held)
	return err
}

// try renames some declarations in a draft, and checks it.
func (j *job) try(ctx context.Context, declarations []index.Hit) (Result, error) {
	if err := j.checkFree(ctx, declarations); err != nil {
		return Result{}, err
	}
	texts, err := j.Servers.Rename(ctx, j.Project, j.version(j.before, nil), startingPlaces(declarations), j.To, j.holders)
	if errors.Is(err, langserver.ErrNoServer) {
		return Result{}, fmt.Errorf("%w; find the uses with symbol, and change them with edit_file", err)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%w; mend that and call again, or use edit_file", err)
	}
	d, err := j.newDraft(ctx, declarations, texts)
	if err != nil {
		return Result{}, err
	}
	for _, step := range []func(context.Context) error{d.complete, d.settleUnsure, d.checkMeanings, d.checkErrors, d.checkInheritance} {
		if err := step(ctx); err != nil {
			return Result{}, err
		}
	}
	return d.result(ctx)
}

// version gives an overlay in the form that servers take, with the bytes of each changed file.
func (j *job) version(overlay map[string][]byte, changes []workspace.Change) workspace.Version {
	raw := j.Stage.Raw(overlay)
	for _, change := range changes {
		if raw.Files[change.Path] == nil {
			raw.Files[change.Path] = j.Stage.AsSaved(change.Path, string(overlay[change.Path]))
		}
	}
	return workspace.Version{Text: overlay, Raw: raw}
}

// stage merges the changes with what the user has typed meanwhile.
func (j *job) stage(ctx context.Context, changes []workspace.Change) error {
	byPath := map[string]workspace.Change{}
	for _, change := range changes {
		byPath[change.Path] = change
	}
	return j.Stage.UpdateAll(ctx, slices.Sorted(maps.Keys(byPath)), func(name, text string) (string, error) {
		merged, clean := diff.Merge(byPath[name].Before, byPath[name].After, text)
		if !clean {
			return "", fmt.Errorf("the user has just changed the same lines of %s; call again", name)
		}
		return merged, nil
	})
}
