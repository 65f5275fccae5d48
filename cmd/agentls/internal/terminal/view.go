package terminal

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// An abridged view shows this many lines from the start of a command's output, and from its end.
const outputEdge = 10

// Where a line cannot be overwritten, one in this many updates of progress is printed.
const progressStride = 30

// The spinner turns once in each frame.
const frame = 120 * time.Millisecond

// view draws the events of one task.
type view struct {
	screen    *screen
	words     bool // show the model's replies and reasoning
	abridge   bool // leave out the middle of long output
	takesStop bool // /stop can be typed while the task runs
	reply     markdown
	stream    string // the kind of the events whose pieces are being joined
	output    excerpt
	status    agent.Status // as of the last event
	rewound   bool         // the next status has checks that ran long ago
	progress  []progress   // since the last other output
}

// progress is the state of one wait or download.
type progress struct {
	id      string
	updates int    // how many followed the first
	held    string // the latest, unless it has been printed
}

func newView(screen *screen, before agent.Status) *view {
	return &view{screen: screen, words: true, reply: markdown{screen: screen}, status: before}
}

func (v *view) show(e agent.Event) {
	switch e.Kind {
	case "text", "reasoning":
		v.say(e)
	case "restart":
		if v.stream == "text" {
			v.line(dim, "  The text above is void; the reply starts over.")
		}
	case "output":
		v.switchTo(e.Kind)
		if v.abridge {
			e.Text = v.output.add(e.Text)
		}
		v.screen.write(dim, e.Text)
	case "tool":
		name, subject, _ := strings.Cut(display.Line(e.Text), " ")
		v.switchTo("")
		v.screen.write(bold, "• "+name)
		v.screen.write(plain, strings.TrimRight(" "+subject, " ")+"\n")
	case "notice":
		v.line(dim, "  "+e.Text)
	case "progress":
		v.advance(e.ID, e.Text)
	case "result":
		if v.switchTo(""); e.Failed {
			v.line(red, "  "+e.Text)
		}
	case "rewind":
		v.rewound = true
	case "status":
		v.update(v.status.After(e))
	}
}

func (v *view) say(e agent.Event) {
	if v.stream != e.Kind {
		e.Text = strings.TrimLeft(e.Text, "\n")
	}
	if !v.words || e.Text == "" {
		return
	}
	if v.switchTo(e.Kind); e.Kind == "text" {
		v.reply.write(e.Text)
	} else {
		v.screen.write(dim.with(italic), e.Text)
	}
}

// advance prints the first progress with an id, and holds back the later ones. The last is printed before other output.
func (v *view) advance(id, text string) {
	i := slices.IndexFunc(v.progress, func(p progress) bool { return p.id == id })
	if i < 0 {
		if len(v.progress) == 0 {
			v.switchTo("")
		}
		for i := range v.progress { // So that one stage's end comes before the next one's start.
			v.printHeld(&v.progress[i])
		}
		v.screen.line(dim, "  "+text)
		v.progress = append(v.progress, progress{id: id})
		return
	}
	p := &v.progress[i]
	p.held = text
	p.updates++
	if !v.screen.live && p.updates%progressStride == 0 {
		v.printHeld(p)
	}
}

func (v *view) printHeld(p *progress) {
	if p.held != "" {
		v.screen.line(dim, "  "+p.held)
		p.held = ""
	}
}

// spin shows that the task goes on, with its newest progress or else its state, and the command that is being typed.
func (v *view) spin(spent time.Duration, typed string) {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	state := agent.Running
	if v.status.Active() {
		state = v.status.State
	}
	words := fmt.Sprintf("%s %ds", state, spent/time.Second)
	for _, p := range v.progress {
		words = cmp.Or(display.Line(p.held), words)
	}
	words += inBackgroundNow(v.status.Processes)
	if typed != "" {
		words += " > " + display.Line(typed)
	}
	v.screen.pass(fmt.Sprintf("%c %s", spinner[int(spent/frame)%len(spinner)], words))
}

// switchTo ends the stream that was being shown, unless it is of that kind. The model's words stand apart.
func (v *view) switchTo(kind string) {
	if kind != "" && kind == v.stream {
		return
	}
	for i := range v.progress {
		v.printHeld(&v.progress[i])
	}
	v.progress = nil
	v.reply.end()
	v.screen.write(dim, v.output.end())
	v.screen.endLine()
	if isWords(kind) || isWords(v.stream) {
		v.screen.gap()
	}
	v.stream = kind
}

func isWords(kind string) bool { return kind == "text" || kind == "reasoning" }

func (v *view) line(look style, text string) {
	v.switchTo("")
	v.screen.line(look, text)
}

// prompt shows the start of a prompt.
func (v *view) prompt(text string) { v.line(bold, fmt.Sprintf("> %.500s", text)) }

// update shows the checks, the plan and the processes that are new in a status.
func (v *view) update(status agent.Status) {
	if v.rewound {
		v.status.Checks, v.rewound = status.Checks, false
	}
	for _, check := range status.Checks[min(len(v.status.Checks), len(status.Checks)):] {
		switch {
		case leftToEvidence(check, status):
		case check.Exit == 0, check.Role == "suite": // The suite may fail without the proposal too.
			v.line(dim, "  "+describeCheck(check))
		default:
			v.line(red, "  "+describeCheck(check))
		}
	}
	if !reflect.DeepEqual(status.Plan, v.status.Plan) {
		v.steps(status.Plan, "  ")
	}
	v.processes(status.Processes)
	v.status = status
}

func (v *view) steps(steps []agent.Step, indent string) {
	for _, step := range steps {
		look, box := plain, "[ ] "
		switch step.Status {
		case "running":
			look, box = bold, "[>] "
		case "done":
			look, box = dim, "[x] "
		}
		v.line(look, indent+box+display.Line(step.Title))
		v.steps(step.Steps, indent+"    ")
	}
}

// excerpt cuts a stream down to its first and last lines. It also cuts very long lines short.
type excerpt struct {
	lines, column int
	tail          []string
}

// add gives the part of text to show at once.
func (x *excerpt) add(text string) string {
	const longLine = 500
	var head strings.Builder
	for piece := range strings.Lines(text) {
		if x.column == 0 {
			if x.lines++; x.lines > outputEdge {
				x.tail = append(x.tail[max(0, len(x.tail)-outputEdge+1):], "")
			}
		}
		piece, ended := strings.CutSuffix(piece, "\n")
		kept := fmt.Sprintf("%.*s", max(0, longLine-x.column), piece)
		if len(kept) < len(piece) && x.column <= longLine {
			kept += "…"
		}
		if x.column += len(piece); ended {
			kept, x.column = kept+"\n", 0
		}
		if x.lines <= outputEdge {
			head.WriteString(kept)
		} else {
			x.tail[len(x.tail)-1] += kept
		}
	}
	return head.String()
}

// end gives the rest to show, and starts anew.
func (x *excerpt) end() string {
	rest := strings.Join(x.tail, "")
	if left := x.lines - 2*outputEdge; left > 0 {
		rest = "… " + count(left, "more line") + "\n" + rest
	}
	*x = excerpt{}
	return rest
}
