package lsp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestTextEditsRebuildTheText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		e, ending := []encoding{"utf-8", "utf-16", "utf-32"}[i%3], []string{"\n", "\r\n"}[i%2]
		random := func() (text string) {
			for range r.IntN(12) {
				text += []string{"a", "é", "è", "😀", "😁", "\rb", ending, ending}[r.IntN(8)]
			}
			return text
		}
		before, after := random(), random()
		got := before
		for _, element := range slices.Backward(e.textEdits(before, after)) {
			edit := element.(*protocol.TextEdit)
			at := func(p protocol.Position) point { return point{int(p.Line), int(p.Character)} }
			start, end := e.offsets(got, span{at(edit.Range.Start), at(edit.Range.End)})
			got = got[:start] + edit.NewText + got[end:]
			if strings.ToValidUTF8(edit.NewText, "") != edit.NewText {
				t.Fatalf("%q splits a character", edit.NewText)
			}
		}
		if got != after {
			t.Fatalf("%s: %q to %q gave %q", e, before, after, got)
		}
	}
}
