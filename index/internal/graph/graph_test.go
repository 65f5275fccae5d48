package graph

import (
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/store"
)

// oneFile is a Go module of one file. It counts the times that its paths are listed.
type oneFile struct {
	facts    *lang.Facts
	listings int
}

func (p *oneFile) Paths() []string             { p.listings++; return []string{"a.go"} }
func (p *oneFile) Named(base string) []string  { return []string{base} }
func (p *oneFile) Holding(store.Term) []string { return nil }
func (p *oneFile) Facts(string) *lang.Facts    { return p.facts }
func (p *oneFile) Read(string) string          { return "module example.com/a\n" }

func TestABuiltinNameIsSoughtAmongThePackagesOnce(t *testing.T) {
	listings := func(calls int) int {
		text := "package a\nimport \"example.com/a/b\"\nfunc F() {\n" + strings.Repeat("println()\n", calls) + "}\n"
		parsed, err := lang.Of("a.go").Parse(text, lang.Options{Limit: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		project := &oneFile{facts: parsed.Facts}
		g := New(project)
		g.Uses(g.File("a.go").Declared("F")[0], true)
		return project.listings
	}
	if one, many := listings(1), listings(100); one == 0 || many != one {
		t.Errorf("the paths are listed %d times for one call, and %d times for 100", one, many)
	}
}
