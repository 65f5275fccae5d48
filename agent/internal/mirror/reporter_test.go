//go:build unix

package mirror

import (
	"io/fs"
	"strings"
	"testing"
)

// shouter shows the output in capitals, and reads one report.
type shouter struct{ left, report string }

func (s *shouter) Start(site Site) (string, []string, error) {
	if _, err := fs.Stat(site.Scratch.FS(), "report"); err == nil {
		s.left = "report"
	}
	return " last", []string{"REPORT=" + site.ScratchPath + "/report"}, nil
}

func (*shouter) Filter(line string) string { return strings.ToUpper(line) }

func (s *shouter) Finish(site Site) {
	raw, _ := site.Scratch.ReadFile("report")
	s.report = site.Clean(string(raw))
}

func TestAReporterFiltersOutputAndReadsItsOwnFiles(t *testing.T) {
	p, s := newProject(t, nil), &shouter{}
	p.Reporter, p.Secrets.Masker = s, keys("made-up-key-1")
	for range 2 {
		wantChanges(t, p.prints(`printf '\033[1m%s made-up-key-1' "$PWD" >"$REPORT"; printf 'a\n%s'`, "A\nLAST"))
		if s.left != "" || !strings.HasPrefix(s.report, p.Root+" ") || strings.Contains(s.report, "made-up") {
			t.Errorf("got %+v", s)
		}
	}
}

func TestAFloodIsEndedBehindAReporter(t *testing.T) {
	override(t, &floodLimit, 1<<16)
	p := newProject(t, nil)
	p.Reporter = &shouter{}
	if result := p.run("yes"); !result.Flooded {
		t.Errorf("got %+v", result.Notes)
	}
}
