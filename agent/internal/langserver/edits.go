package langserver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// A workspaceEdit is a server's answer to a rename.
type workspaceEdit struct {
	Changes         map[string][]textEdit
	DocumentChanges []struct {
		Kind         string // of an operation on a file
		TextDocument struct{ URI string }
		Edits        []textEdit
	}
}

type textEdit struct {
	Range   *span
	NewText *string
}

// An edit puts text in the place of old, which lies between two offsets.
type edit struct {
	start, end int
	old, text  string
}

type edits map[string][]edit // by path

func (s *server) mapper(name string) (mapper, error) {
	text, err := s.text(name)
	if err != nil {
		return mapper{}, refuse("%s cannot be read: %v", name, err)
	}
	return newMapper(text, s.offers.Capabilities.PositionEncoding), nil
}

// decode refuses anything but edits to the project's own files.
func (s *server) decode(reply workspaceEdit) (edits, error) {
	byAddress := reply.Changes
	if len(reply.DocumentChanges) > 0 {
		byAddress = map[string][]textEdit{}
	}
	for _, change := range reply.DocumentChanges {
		if change.Kind != "" {
			return nil, refuse("it would have to %s a file", change.Kind)
		}
		byAddress[change.TextDocument.URI] = append(byAddress[change.TextDocument.URI], change.Edits...)
	}
	excluded := workspace.NewExclusions(s.project.Root, s.project.Settings.Exclude)
	found := edits{}
	for address, list := range byAddress {
		name, ok := s.nameOf(pathOf(address))
		if !ok || excluded.Match(name, false) {
			return nil, refuse("it would have to change a file that is excluded, installed or outside the project")
		}
		m, err := s.mapper(name)
		if err != nil {
			return nil, err
		}
		for _, e := range list {
			if e.Range == nil || e.NewText == nil {
				return nil, errNonsense
			}
			start, startOK := m.offset(e.Range.Start)
			end, endOK := m.offset(e.Range.End)
			if !startOK || !endOK || end < start {
				return nil, errNonsense
			}
			found[name] = append(found[name], edit{start, end, m.text[start:end], *e.NewText})
		}
	}
	return found, nil
}

// apply gives the new texts of the files that change. Equal edits count once, and others must not overlap.
func (s *server) apply(all edits) (map[string]string, error) {
	texts := map[string]string{}
	for name, list := range all {
		m, err := s.mapper(name)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(list, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
		var out strings.Builder
		done := 0
		for _, e := range slices.Compact(list) {
			if e.start < done {
				return nil, refuse("its edits overlap at %s:%d", name, m.position(e.start).Line+1)
			}
			out.WriteString(m.text[done:e.start] + e.text)
			done = e.end
		}
		if text := out.String() + m.text[done:]; text != m.text {
			texts[name] = text
		}
	}
	return texts, nil
}
