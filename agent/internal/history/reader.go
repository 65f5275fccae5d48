package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// reader builds a session from the lines of its log. It changes the session's maps and hunks in place.
type reader struct {
	session Session
	texts   knownTexts
	format  int
	lines   int
	command string // in format 1, a slash command that may yet begin a turn
}

func newReader() *reader {
	return &reader{
		session: Session{Snapshot: Snapshot{Told: map[string]string{}, Seen: map[string]string{}, Unread: map[string]int{}}},
		texts:   knownTexts{map[string]string{}, map[string]string{}, map[string]string{}},
	}
}

func (r *reader) read(line []byte) error {
	r.lines++
	if r.lines == 1 {
		return r.readHeader(line)
	}
	decode := decodeRecord
	if r.format == 1 {
		decode = r.migrateFormat1
	}
	next, err := decode(line)
	if err == nil {
		err = r.apply(next)
	}
	if err != nil {
		return fmt.Errorf("line %d is damaged: %w", r.lines, err)
	}
	return nil
}

func (r *reader) readHeader(line []byte) error {
	var head header
	if err := json.Unmarshal(line, &head); err != nil || head.Format < 1 {
		return errors.New("this is not a session log")
	}
	if head.Format > format {
		return fmt.Errorf("the session has format %d, and this agentls reads up to %d; upgrade to open it", head.Format, format)
	}
	r.format = head.Format
	return nil
}

func decodeRecord(line []byte) (next record, err error) {
	err = json.Unmarshal(line, &next)
	return next, err
}

func (r *reader) apply(next record) error {
	for _, t := range next.Texts {
		content, err := t.apply(r.texts.byHash[t.From])
		if err != nil {
			return err
		}
		r.texts.byHash[t.Hash] = content
	}
	s := &r.session
	s.Head = next.Head
	setIfGiven(&s.Task, next.Task)
	setIfGiven(&s.Answer, next.Answer)
	setIfGiven(&s.Commit, next.Commit)
	setIfGiven(&s.Plan, next.Plan)
	setIfGiven(&s.Inbox, next.Inbox)
	if next.Report != nil {
		s.Report = next.Report
		if next.Report.Files == 0 {
			s.Report = nil
		}
	}
	err := errors.Join(
		replaceEnd(&s.Messages, next.Cut.Messages, next.Messages),
		replaceEnd(&s.Checks, next.Cut.Checks, next.Checks),
		replaceEnd(&s.Transcript, next.Cut.Transcript, next.Transcript))
	if err != nil {
		return err
	}
	for id, state := range next.Told {
		s.Told[id] = state
		if state == "" {
			delete(s.Told, id)
		}
	}
	r.applySeen(next)
	r.applyHunks(next)
	if next.Texts != nil {
		r.texts.prune()
	}
	if next.Turn != nil {
		r.addTurn(*next.Turn)
	}
	return nil
}

func setIfGiven[T any](member, given *T) {
	if given != nil {
		*member = *given
	}
}

func replaceEnd[T any](list *[]T, cut int, added []T) error {
	if cut < 0 || cut > len(*list) {
		return errors.New("it cuts more entries than there are")
	}
	if cut > 0 {
		*list = slices.Clip((*list)[:len(*list)-cut]) // Turns hold the entries that are cut.
	}
	*list = append(*list, added...)
	return nil
}

func (r *reader) applySeen(next record) {
	s := &r.session
	for name, hash := range next.Seen {
		s.Seen[name], r.texts.seen[name] = r.texts.byHash[hash], hash
		delete(s.Unread, name)
		if hash == "" {
			delete(s.Seen, name)
			delete(r.texts.seen, name)
		}
	}
	maps.Copy(s.Unread, next.Unread)
}

func (r *reader) applyHunks(next record) {
	s, bases := &r.session, r.texts.bases
	for _, id := range next.Dropped {
		delete(bases, id)
	}
	for _, stored := range next.Hunks {
		delete(bases, stored.ID)
	}
	if len(bases) != len(s.Hunks) {
		s.Hunks = slices.DeleteFunc(s.Hunks, func(h workspace.Hunk) bool { return bases[h.ID] == "" })
	}
	for _, stored := range next.Hunks {
		stored.Base, stored.Edit.New = r.texts.byHash[stored.BaseText], diff.Lines(string(stored.NewText))
		s.Hunks, bases[stored.ID] = append(s.Hunks, stored.Hunk), stored.BaseText
	}
}

// addTurn gives a turn the present state as its start.
func (r *reader) addTurn(turn Turn) {
	before := r.session.clipped()
	before.Hunks = slices.Clone(before.Hunks)
	before.Seen, before.Unread, before.Told = maps.Clone(before.Seen), maps.Clone(before.Unread), maps.Clone(before.Told)
	turn.Before = before
	r.session.Turns = append(r.session.Turns, turn)
}
