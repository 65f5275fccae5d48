//go:build stress

package bench

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/agentls/agentls/internal/e2e"
)

var sessionsTime = flag.Duration("sessions-time", 10*time.Minute, "how long TestStressSessions types")

const (
	sideBySide = 8
	sharedFile = "shared.go"
	blockLines = 6 // each session's part of the shared file; its second line is typed in, and its fifth is edited
)

// TestStressSessions has eight sessions at a time edit the one file that is being typed in. A short first run gives
// the figures that the long one must not outgrow.
func TestStressSessions(t *testing.T) {
	binary, err := e2e.Build(t.TempDir(), "-race")
	if err != nil {
		t.Fatal(err)
	}
	short := soak(t, binary, *sessionsTime/10)
	long := soak(t, binary, *sessionsTime)
	t.Logf("short: %+v", short)
	t.Logf("long:  %+v", long)
	// The slack is for the eight connections to models, each a file and two goroutines, which come and go.
	if long.HeapMB > short.HeapMB*3/2+2 || long.Files > short.Files+sideBySide || long.Goroutines > short.Goroutines+2*sideBySide {
		t.Error("the server grew")
	}
}

type soakFigures struct {
	Sessions, Accepted, Keys, HeapMB, ResidentMB, Files, Goroutines int
	CPU                                                             time.Duration
}

func soak(t *testing.T, binary string, length time.Duration) (figures soakFigures) {
	root, log := t.TempDir(), filepath.Join(t.TempDir(), "stderr")
	source := "package p\n"
	for i := range sideBySide {
		source += fmt.Sprintf("// Block %d\n//\nfunc F%d() int {\n\tconst block = %d\n\treturn 0 // session %d\n}\n", i, i, i, i)
	}
	writeUnder(t, root, sharedFile, source)
	writeUnder(t, root, "notes.txt", strings.Repeat("a line that every session reads\n", 2000))
	server := e2e.Serve(binary, root, t.TempDir())
	server.Stderr, _ = os.Create(log)
	server.Env = append(server.Env, "GODEBUG=gctrace=1")
	s := &soaking{rig: startRig(t, server, nil), end: time.Now().Add(length)}
	s.Text(sharedFile)

	var sessions sync.WaitGroup
	for i := range sideBySide {
		sessions.Go(func() { s.work(i) })
	}
	figures.Keys = s.keepTyping()
	sessions.Wait()
	s.checkTyped()
	figures.Sessions, figures.Accepted = int(s.sessions.Load()), int(s.accepted.Load())
	last := s.footprint()
	figures.ResidentMB, figures.Files, figures.CPU = last.residentMB, last.files, last.cpu.Round(time.Second)

	_ = server.Process.Signal(syscall.SIGQUIT)
	_ = s.Close()
	printed, _ := os.ReadFile(log)
	if at := bytes.Index(printed, []byte("DATA RACE")); at >= 0 {
		t.Fatalf("%s", printed[at:])
	}
	figures.HeapMB, figures.Goroutines = liveHeap(printed), len(ownGoroutine.FindAll(printed, -1))
	return figures
}

var (
	collection   = regexp.MustCompile(`\d+->\d+->(\d+) MB`)
	ownGoroutine = regexp.MustCompile(`(?m)^created by [^r]`) // not by the runtime
)

// liveHeap is the median of what the last tenth of the garbage collections left.
func liveHeap(printed []byte) int {
	var sizes []int
	found := collection.FindAllSubmatch(printed, -1)
	for _, parts := range found[len(found)*9/10:] {
		size, _ := strconv.Atoi(string(parts[1]))
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

type soaking struct {
	rig
	end                time.Time
	starting           sync.Mutex
	sessions, accepted atomic.Int64
	typed              [sideBySide]string
}

func (s *soaking) goesOn() bool { return time.Now().Before(s.end) && !s.t.Failed() }

func (s *soaking) keepTyping() (keys int) {
	r := rand.New(rand.NewPCG(1, 1))
	for ; s.goesOn(); time.Sleep(50 * time.Millisecond) {
		block, key := r.IntN(sideBySide), string([]rune("abc é😀")[r.IntN(6)])
		at := e2e.Position{Line: 2 + block*blockLines, Character: len(utf16.Encode([]rune("//" + s.typed[block])))}
		s.Type(sharedFile, e2e.Range{Start: at, End: at}, key)
		s.typed[block] += key
		keys++
	}
	return keys
}

func (s *soaking) checkTyped() {
	buffer := s.Text(sharedFile)
	for block, typed := range s.typed {
		if got := strings.Split(buffer, "\n")[2+block*blockLines]; got != "//"+typed {
			s.t.Errorf("typed %q, and the buffer has %q", typed, got)
		}
	}
	var known string
	result, err := s.Command("proposed", object{"session": s.do("ask", object{"prompt": "/help"}).Session, "path": sharedFile})
	if json.Unmarshal(result, &known) != nil || known != buffer {
		s.t.Errorf("the server's text is not the editor's (%v)", err)
	}
}

// work runs one session after another. Each has a model server of its own, since those that share one take turns.
func (s *soaking) work(block int) {
	model, value := e2e.NewModel(""), 0
	defer model.Close()
	var round atomic.Int64
	var edit atomic.Value
	model.Reply = func(request e2e.Request) string {
		time.Sleep(2 * time.Second)
		switch step := (len(request.Messages) - 2) / 2; {
		case step == 0:
			return `call read_file {"path": "notes.txt"}`
		case step == 1:
			return edit.Load().(string)
		case step == 2 && round.Load()%5 == 0:
			return `call run_command {"command": "cat shared.go"}`
		case step == 2:
			return `call search {"query": "block"}`
		}
		return "say " + strings.Repeat("It is changed. ", 10)
	}
	settings := model.Settings()
	settings["allow"], settings["context_window"] = []string{"cat"}, 64_000
	for ; s.goesOn(); round.Add(1) {
		n := int(round.Load()) + block
		edit.Store(fmt.Sprintf(`call edit_file {"path": %q, "old": "return %d // session %d", "new": "return %d // session %d"}`, sharedFile, value, block, value+1, block))
		id := s.start(model, settings, n%2 == 0)
		if s.decide(id, n) {
			value++
		}
		if want := fmt.Sprintf("\treturn %d // session %d\n", value, block); !strings.Contains(s.Text(sharedFile), want) {
			s.t.Errorf("the buffer lacks %q", want)
		}
		time.Sleep(time.Second) // The user reads the conversation's end before closing it.
		if s.Discard(".agentls/" + id + ".md"); n%3 == 0 {
			s.do("delete", object{"session": id})
		}
	}
	if len(model.Faults()) > 0 {
		s.t.Error(model.Faults())
	}
}

// start begins a task, and keeps the settings as they are until it has reached its model.
func (s *soaking) start(model *e2e.Model, settings object, inFile bool) (id string) {
	s.starting.Lock()
	defer s.starting.Unlock()
	s.sessions.Add(1)
	s.Notify("workspace/didChangeConfiguration", object{"settings": object{"agentls": settings}})
	if inFile {
		id = s.do("open", object{}).Session
	}
	before := len(model.Requests())
	id = s.do("ask", object{"session": id, "prompt": "Add one.", "mode": "code", "uri": s.URI(sharedFile)}).Session
	if !e2e.Eventually(func() bool { return len(model.Requests()) > before }) {
		s.t.Error("the task did not start")
	}
	return id
}

// decide waits for a task's end, then accepts, undoes, rejects or leaves its hunk, and reports whether that is made.
func (s *soaking) decide(id string, n int) (made bool) {
	this, status := object{"session": id}, outcome{State: "running"}
	for status.State == "running" {
		time.Sleep(500 * time.Millisecond)
		status = s.do("status", this)
	}
	want := "pending"
	for _, command := range [][]string{{"accept"}, {"accept", "undo"}, {"accept"}, {"reject"}, {"accept"}, {}, {"accept"}}[n%7] {
		status, want = s.do(command, this), map[string]string{"accept": "accepted", "undo": "pending", "reject": "rejected"}[command]
	}
	if status.State != "done" || len(status.Hunks) != 1 || status.Hunks[0].State != want {
		s.t.Errorf("got %+v, want one hunk that is %s", status, want)
	}
	if want == "accepted" {
		s.accepted.Add(1)
	}
	return want == "accepted"
}
