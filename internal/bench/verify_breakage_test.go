//go:build unix

package bench

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/index"
)

const breakagesOfEachKind = 2

var breakageKinds = []string{"renamed member", "removed member", "changed type", "changed parameter", "moved file", "flipped condition"}

var testPath = regexp.MustCompile(`_test\.|\.test\.|\.spec\.|/testing/|/__fixtures__/`)

// A breakage replaces one file with another, at the same path unless it is a move.
type breakage struct {
	kind, place    string
	from, to, text string
}

func (k breakage) hash() []byte {
	sum := sha256.Sum256([]byte(k.kind + k.place))
	return sum[:]
}

// drawBreakages lists every breakage that the project allows, and takes those of each kind with the lowest hashes.
func drawBreakages(b *testing.B, p project) (drawn []breakage) {
	var sources []string
	var code strings.Builder
	for _, name := range strings.Fields(string(runPeer(b, p.root, "git", "ls-files", "*.go", "*.py", "*.ts"))) {
		code.WriteString(readText(b, p.root, name))
		if p.language.sources.MatchString(name) && !testPath.MatchString(name) {
			sources = append(sources, name)
		}
	}
	var all []breakage
	for _, name := range sources {
		all = append(all, p.language.breakages(name, readText(b, p.root, name), code.String())...)
	}
	slices.SortFunc(all, func(x, y breakage) int { return bytes.Compare(x.hash(), y.hash()) })
	for _, kind := range breakageKinds {
		ofKind := slices.DeleteFunc(slices.Clone(all), func(k breakage) bool { return k.kind != kind })
		if len(ofKind) < breakagesOfEachKind {
			b.Fatalf("too few places for a %s", kind)
		}
		drawn = append(drawn, ofKind[:breakagesOfEachKind]...)
	}
	return drawn
}

// breakages lists the ways to break one file. It leaves alone the members that the project's code never seems to use.
func (l language) breakages(name, text, code string) (found []breakage) {
	lines := strings.SplitAfter(text, "\n")
	add := func(kind string, line int, broken string) {
		if broken != text {
			found = append(found, breakage{kind, fmt.Sprint(name, ":", line), name, name, broken})
		}
	}
	upTo := func(line int) string { return strings.Join(lines[:line-1], "") }
	from := func(line int) string { return strings.Join(lines[line-1:], "") }

	symbols := index.Parse(name, []byte(text)).Symbols
	for _, symbol := range symbols {
		mentions := strings.Count(code, symbol.Name+"(") + strings.Count(code, "."+symbol.Name)
		if !slices.Contains([]string{"function", "method", "field"}, symbol.Kind) || mentions < 2 {
			continue
		}
		nameEnd := len(upTo(symbol.Line)) + symbol.Column - 1 + len(symbol.Name)
		head, tail := text[:nameEnd], text[nameEnd:]
		add("renamed member", symbol.Line, head+"Renamed"+tail)
		add("removed member", symbol.Line, upTo(symbol.Line)+from(symbol.EndLine+1))
		add("changed type", symbol.Line, head+l.changeType.apply(tail))
		add("changed parameter", symbol.Line, head+l.addParameter.apply(tail))
	}
	for i, line := range lines[:len(lines)-1] {
		add("flipped condition", i+1, upTo(i+1)+l.flipCondition.apply(line)+from(i+2))
	}
	if len(symbols) > 0 {
		found = append(found, breakage{"moved file", name, name, path.Join(path.Dir(name), "moved", path.Base(name)), text})
	}
	return found
}
