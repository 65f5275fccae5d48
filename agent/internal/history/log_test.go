package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

var recordFormat = flag.Bool("record", false, "store the session of the current format, if testdata lacks it")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func claimed(t *testing.T) *Log {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	log, err := At("/project", "abc")
	must(t, err)
	_, err = log.Claim()
	must(t, err)
	t.Cleanup(log.Release)
	return log
}

// story gives two states of one session, which between them use every part of a record.
func story() (first, second Session) {
	const base = "caf\xe9\r\nb\r\n"
	edit := workspace.Hunk{ID: "h1", Kind: "edit", State: "pending", Path: "f", Line: 2, Base: base, Edit: diff.Edit{Start: 1, End: 2, New: []string{"\xe8\n"}}}
	prompt := event.Event{Kind: event.Prompt, Text: "mend it"}
	start := Snapshot{Seen: map[string]string{}, Unread: map[string]int{}, Told: map[string]string{}}
	first = Session{
		Head: Head{Title: "mend", State: Running, Turn: "t1", LastHunk: 2, LastTurn: 1},
		Snapshot: Snapshot{
			Task: "mend it", Messages: []model.Message{{Role: model.User, Text: "mend it"}},
			Hunks: []workspace.Hunk{edit, {ID: "h2", Kind: "move", State: "pending", Path: "f", To: "g", Line: 1}},
			Seen:  map[string]string{"f": "caf\ufffd\nb\n"}, Unread: start.Unread, Told: start.Told, Transcript: []event.Event{prompt},
		},
		Turns: []Turn{{ID: "t1", Request: Request{Prompt: "mend it"}, Before: start}},
	}
	edit.State, edit.Round = "accepted", 1
	second = Session{
		Head: Head{
			Title: "mend", State: Failed, Turn: "t1", Mode: "code", Chosen: "auto", Model: "m", Active: "f", Error: "why",
			Input: 9, Cached: 4, Output: 2, Cost: 0.5, LastHunk: 3, LastTurn: 1,
		},
		Snapshot: Snapshot{
			Task: "mend it", Told: map[string]string{"h1": "accepted"},
			Plan: []tool.Step{{Title: "a", Status: "running", Steps: []tool.Step{{Title: "b", Status: "done"}}}},
			Messages: []model.Message{
				{Role: model.User, Text: "a summary", Images: []model.Image{{MediaType: "image/png", Data: []byte{1}}}},
				{Role: model.Assistant, Reasoning: "hm", Replay: &model.Replay{Issuer: "i", Data: []byte(`["sig"]`)},
					Calls: []model.Call{{ID: "c", Name: "grep", Arguments: []byte(`{}`), Fault: "cut off"}}},
				{Role: model.Result, CallID: "c", Text: "error: cut off", Failed: true},
			},
			Hunks: []workspace.Hunk{edit, {ID: "h3", Kind: "delete", State: "conflict", Path: "s", Line: 1, Base: "x\n", Edit: diff.Edit{End: 1}, Mode: 0o755, BOM: []byte("\ufeff"), Raw: []byte("\ufeffx\n")}},
			Seen:  map[string]string{"f": "caf\ufffd\nc\n"}, Unread: start.Unread,
			Checks: []evidence.Check{{Command: "make", Exit: 2, Sandbox: "landlock", Lost: []string{"a commit"},
				State: workspace.State{Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Texts: map[string]uint64{"f": 1 << 63}}}},
			Transcript: []event.Event{prompt, {Kind: event.Result, Text: "error", Call: "c", Failed: true}},
		},
		Answer: "Done.", Turns: first.Turns,
	}
	return first, second
}

func saveStory(t *testing.T, log *Log) (first, second Session) {
	first, second = story()
	must(t, errors.Join(log.Save(first), log.Save(second)))
	return first, second
}

func expect(t *testing.T, log *Log, want Session) {
	t.Helper()
	if got, err := log.Load(); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v (%v)\nwant %+v", got, err, want)
	}
}

// TestEveryStoredFormatOpens holds a log of each format there has been. Those files must never change.
func TestEveryStoredFormatOpens(t *testing.T) {
	log := claimed(t)
	_, want := saveStory(t, log)
	expect(t, log, want)
	for version := 1; version <= format; version++ {
		name := filepath.Join("testdata", fmt.Sprint("format", version, ".jsonl"))
		stored, err := os.ReadFile(name)
		if err != nil && *recordFormat {
			stored, _ = os.ReadFile(log.path())
			err = os.WriteFile(name, stored, 0o644)
		}
		must(t, errors.Join(err, os.WriteFile(log.path(), stored, 0o600)))
		expect(t, log, want)

		// The first save migrates it, and must make it longer, or another process would not notice.
		must(t, log.Save(want))
		migrated, _ := os.ReadFile(log.path())
		if !bytes.HasPrefix(migrated, fmt.Appendf(nil, `{"format":%d}`, format)) || len(migrated) <= len(stored) {
			t.Errorf("format %d became %.40q, with %d bytes for %d", version, migrated, len(migrated), len(stored))
		}
		expect(t, log, want)
	}
}

// TestAnyRunOfStatesComesBack saves sessions whose every part grows, shrinks and branches at random, and skips some saves.
func TestAnyRunOfStatesComesBack(t *testing.T) {
	for seed := range uint64(40) {
		r, log := rand.New(rand.NewPCG(seed, 3)), claimed(t)
		s := newReader().session
		for step := range 30 {
			name, text := fmt.Sprint("f", r.IntN(3)), fmt.Sprintln("text", step)
			switch r.IntN(5) {
			case 0:
				s.Inbox = []Request{{Prompt: text, Line: step}}
				s.take()
			case 1:
				s.Messages = append(s.Messages, model.Message{Role: model.Assistant, Text: text})
				s.Checks = append(s.Checks, evidence.Check{Command: text})
			case 2:
				s.Seen, s.Unread, s.Told = maps.Clone(s.Seen), maps.Clone(s.Unread), map[string]string{name: "accepted"}
				s.Seen[name], s.Unread[name] = text, step
				s.Hunks = []workspace.Hunk{{ID: fmt.Sprint("h", step), Path: name, Base: s.Seen["f0"], Edit: diff.Edit{New: []string{text}}}}
			case 3:
				if len(s.Turns) > 0 {
					turn := s.Turns[r.IntN(len(s.Turns))]
					s.addTurn(Request{}, "")
					s.Snapshot, s.Turn = turn.Before, turn.Parent
				}
			}
			if r.IntN(3) > 0 {
				must(t, log.Save(s))
			}
		}
		must(t, log.Save(s))
		got, err := log.Load()
		if err != nil || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", s) { // Printed, nil and empty are the same.
			t.Fatalf("seed %d: got %+v (%v)\nwant %+v", seed, got, err, s)
		}
	}
}

func TestATornRecordLosesOnlyItself(t *testing.T) {
	log := claimed(t)
	first, second := saveStory(t, log)
	must(t, os.Truncate(log.path(), log.size-10))
	expect(t, log, first)
	second.Messages = append(first.Messages, second.Messages...)
	must(t, log.Save(second))
	expect(t, log, second)
}

func TestASessionDeletedElsewhereIsSavedWhole(t *testing.T) {
	log := claimed(t)
	_, second := saveStory(t, log)
	log.Release()
	must(t, log.Delete())
	_, err := log.Claim()
	must(t, errors.Join(err, log.Save(second)))
	expect(t, log, second)
}

func TestANewerOrDamagedLogIsRefusedAndLeftAlone(t *testing.T) {
	log := claimed(t)
	for text, want := range map[string]string{
		"{\"format\":2}\n{\"cut\":{\"messages\":1}}\n": "line 2 is damaged",
		"{\"format\":99}\n{}\n":                        "format 99",
		"{\"format\":1}\nnonsense\n{}\n":               "line 2 is damaged",
	} {
		must(t, os.WriteFile(log.path(), []byte(text), 0o600))
		_, err := log.Load()
		if after, _ := os.ReadFile(log.path()); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFilesGrowLinearly(t *testing.T) {
	sizeAfter := func(steps int) (size int64) {
		log, session, request := claimed(t), Session{}, ""
		tracer, file := log.Tracer, strings.Repeat("a line of the file\n", 2000)
		for step := range steps {
			words := strings.Repeat(fmt.Sprintf("step %4d ", step), 50)
			session.Messages = append(session.Messages, model.Message{Role: model.User, Text: words})
			session.Seen, request = map[string]string{"f": words + file}, request+words
			session.Hunks = append(session.Hunks, workspace.Hunk{ID: fmt.Sprint("h", step), Path: "f", Base: file})
			must(t, log.Save(session))
			tracer.Record("", []byte(`{"messages":[`+request+`],"tools":[]}`), []byte(words))
		}
		last := ""
		must(t, log.Tracer.Replay(func(request string, _ []byte) error { last = request; return nil }))
		if last != `{"messages":[`+request+`],"tools":[]}` {
			t.Fatal("the trace is not what was sent")
		}
		trace, _ := os.Stat(tracer.path)
		return log.size + trace.Size()
	}
	if short, long := sizeAfter(20), sizeAfter(200); long > 10*short {
		t.Errorf("ten times the steps take %d bytes against %d", long, short)
	}
}

func TestTypingUnderAHunkStoresOnlyWhatWasTyped(t *testing.T) {
	log, file := claimed(t), strings.Repeat("a line of the file\n", 2000)
	session := newReader().session
	for range 50 {
		file += "x"
		session.Hunks = []workspace.Hunk{{ID: "h1", Path: "f", Base: file}}
		must(t, log.Save(session))
	}
	if expect(t, log, session); log.size > 2*int64(len(file)) {
		t.Errorf("the log has %d bytes for a file of %d", log.size, len(file))
	}
}

// FuzzLog checks that whatever log is not refused can be saved anew, and then holds the same texts and messages.
func FuzzLog(f *testing.F) {
	for version := 1; version <= format; version++ {
		stored, err := os.ReadFile(fmt.Sprint("testdata/format", version, ".jsonl"))
		must(f, err)
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, reloaded := newReader(), newReader()
		for line := range bytes.Lines(data) {
			if loaded.read(line) != nil {
				return
			}
		}
		record, err := json.Marshal(changes(Session{}, loaded.session))
		must(t, errors.Join(err, reloaded.read([]byte(`{"format":2}`)), reloaded.read(record)))
		first, second := loaded.session, reloaded.session
		sameText := func(a, b workspace.Hunk) bool { return a.Base == b.Base && slices.Equal(a.Edit.New, b.Edit.New) }
		first.Hunks = slices.DeleteFunc(first.Hunks, func(h workspace.Hunk) bool { return reflect.ValueOf(h).IsZero() })
		if !maps.Equal(first.Seen, second.Seen) || !slices.EqualFunc(first.Hunks, second.Hunks, sameText) || len(first.Messages) != len(second.Messages) {
			t.Errorf("read %+v\nthen %+v", first, second)
		}
	})
}

// FuzzSplices checks that a trace gives each request back, and that no stored splice can repeat bytes, by which
// a short damaged log would fill the memory.
func FuzzSplices(f *testing.F) {
	f.Add("abab", "ab\xff", 3, 3)
	f.Fuzz(func(t *testing.T, first, second string, start, end int) {
		tracer, want, got := &Tracer{path: filepath.Join(t.TempDir(), "trace")}, []string{first, second, second, first}, []string{}
		for i, request := range want {
			if tracer.Record(fmt.Sprint(i/3), []byte(request), nil); i == 1 {
				tracer.forget()
			}
		}
		must(t, tracer.Replay(func(request string, _ []byte) error { got = append(got, request); return nil }))
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		if text, _ := (splice{Start: start, End: end}).apply(first); len(text) > len(first) {
			t.Errorf("%q grew to %q", first, text)
		}
	})
}

func TestFormat1GetsATurnForEachPromptThatReachedTheModel(t *testing.T) {
	r := newReader()
	for line := range strings.Lines(`{"format":1}
{"head":{"state":"waiting"},"task":"plan it","transcript":[{"kind":"prompt","text":"plan it"}]}
{"head":{},"transcript":[{"kind":"prompt","text":"/help"}]}
{"head":{},"transcript":[{"kind":"prompt","text":"/proceed"}]}
{"head":{"state":"queued"},"task":"Carry out the plan now."}
`) {
		must(t, r.read([]byte(line)))
	}
	if s := r.session; len(s.Branch()) != 2 || s.Branch()[1].Request.Prompt != "/proceed" || s.State != Running {
		t.Errorf("got %+v", s)
	}
}
