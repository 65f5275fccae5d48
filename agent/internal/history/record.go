package history

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// record is one line of a log: all that changed between two states of a session, so that it counts whole or not at all.
type record struct {
	Head       Head              `json:"head"`
	Task       *string           `json:"task,omitempty"`
	Answer     *string           `json:"answer,omitempty"`
	Commit     *string           `json:"commit,omitempty"`
	Plan       *[]tool.Step      `json:"plan,omitempty"`
	Inbox      *[]Request        `json:"inbox,omitempty"`
	Told       map[string]string `json:"told,omitempty"` // "" removes an entry
	Cut        cut               `json:"cut,omitzero"`
	Messages   []model.Message   `json:"messages,omitempty"`
	Checks     []evidence.Check  `json:"checks,omitempty"`
	Report     *evidence.Report  `json:"report,omitempty"` // one about no files removes the last
	Transcript []event.Event     `json:"transcript,omitempty"`
	Texts      []text            `json:"texts,omitempty"`
	Hunks      []storedHunk      `json:"hunks,omitempty"` // new or changed
	Dropped    []string          `json:"dropped,omitempty"`
	Seen       map[string]string `json:"seen,omitempty"`   // hashes of texts; "" removes an entry
	Unread     map[string]int    `json:"unread,omitempty"` // for the files in Seen, and wherever else it has changed
	// Turn is a new turn, which starts from the state that this record leads to.
	Turn *Turn `json:"turn,omitempty"`
}

// cut says how many entries leave the end of each list, before a record's own are added.
type cut struct {
	Messages   int `json:"messages,omitempty"`
	Checks     int `json:"checks,omitempty"`
	Transcript int `json:"transcript,omitempty"`
}

type storedHunk struct {
	workspace.Hunk
	BaseText string `json:"base"`
	NewText  []byte `json:"new,omitempty"`
}

// records gives those that lead from one state of a session to the next, by way of the start of each new turn.
func records(old, next Session) (list []record) {
	for _, turn := range next.Turns[len(old.Turns):] {
		start := Session{Head: next.Head, Snapshot: turn.Before, Inbox: old.Inbox}
		start.Turn = turn.Parent
		r := changes(old, start)
		r.Turn = &turn
		list, old = append(list, r), start
	}
	return append(list, changes(old, next))
}

// changes gives the record that leads from one state of a session to another, leaving turns aside.
func changes(old, next Session) record {
	r := record{
		Head: next.Head, Told: map[string]string{},
		Plan: listIfChanged(old.Plan, next.Plan), Inbox: listIfChanged(old.Inbox, next.Inbox),
	}
	if old.Task != next.Task {
		r.Task = &next.Task
	}
	if old.Answer != next.Answer {
		r.Answer = &next.Answer
	}
	if old.Commit != next.Commit {
		r.Commit = &next.Commit
	}
	if old.Report != next.Report {
		r.Report = cmp.Or(next.Report, &evidence.Report{})
	}
	r.Cut.Messages, r.Messages = newEnd(old.Messages, next.Messages)
	r.Cut.Checks, r.Checks = newEnd(old.Checks, next.Checks)
	r.Cut.Transcript, r.Transcript = newEnd(old.Transcript, next.Transcript)
	for _, told := range []map[string]string{old.Told, next.Told} {
		for id := range told {
			if old.Told[id] != next.Told[id] {
				r.Told[id] = next.Told[id]
			}
		}
	}
	texts := textWriter{hashes: map[string]string{}}
	r.Seen, r.Unread = seenChanges(old.Snapshot, next.Snapshot, &texts)
	r.Hunks, r.Dropped = hunkChanges(old.Snapshot, next.Snapshot, &texts)
	r.Texts = texts.added
	return r
}

func listIfChanged[T any](old, next []T) *[]T {
	if len(old)+len(next) == 0 || reflect.DeepEqual(old, next) {
		return nil
	}
	return new(append([]T{}, next...)) // JSON's null would read as no change.
}

// newEnd gives how many entries to cut from the end of old, and those to add, to get next.
func newEnd[T any](old, next []T) (cut int, added []T) {
	shared := min(len(old), len(next))
	if shared > 0 && &old[0] != &next[0] { // Entries are never changed in place, so one array needs no comparing.
		for i := range shared {
			if !reflect.DeepEqual(&old[i], &next[i]) {
				shared = i
				break
			}
		}
	}
	return len(old) - shared, next[shared:]
}

func seenChanges(old, next Snapshot, texts *textWriter) (seen map[string]string, unread map[string]int) {
	seen, unread = map[string]string{}, map[string]int{}
	for name, content := range next.Seen {
		if earlier, known := old.Seen[name]; !known || earlier != content {
			seen[name] = texts.add(content, earlier)
		}
	}
	for name := range old.Seen {
		if _, known := next.Seen[name]; !known {
			seen[name] = ""
		}
	}
	for name, line := range next.Unread {
		if earlier, known := old.Unread[name]; !known || earlier != line || seen[name] != "" {
			unread[name] = line
		}
	}
	return seen, unread
}

func hunkChanges(old, next Snapshot, texts *textWriter) (changed []storedHunk, dropped []string) {
	before := make(map[string]*workspace.Hunk, len(old.Hunks))
	for i := range old.Hunks {
		before[old.Hunks[i].ID] = &old.Hunks[i]
	}
	for _, h := range next.Hunks {
		earlier := cmp.Or(before[h.ID], &workspace.Hunk{})
		if !earlier.Equal(&h) {
			base := texts.add(h.Base, cmp.Or(earlier.Base, old.Seen[h.Path]))
			changed = append(changed, storedHunk{h, base, []byte(strings.Join(h.Edit.New, ""))})
		}
		delete(before, h.ID)
	}
	return changed, slices.Sorted(maps.Keys(before))
}
