package workspace

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/diff"
)

// notebookOf gives a notebook with a cell for each word. A word's first letter is its cell's id, and a "!" in it makes that markdown.
func notebookOf(words string, withIDs bool) string {
	cells := []map[string]any{}
	for word := range strings.FieldsSeq(words) {
		cell := map[string]any{"cell_type": "markdown", "metadata": struct{}{}, "source": []string{word, "same", word}}
		if !strings.Contains(word, "!") {
			cell["cell_type"], cell["execution_count"], cell["outputs"] = "code", nil, []int{}
		}
		if withIDs {
			cell["id"] = word[:1]
		}
		cells = append(cells, cell)
	}
	text, _ := json.MarshalIndent(map[string]any{"cells": cells, "nbformat": 4}, "", " ")
	return string(text) + "\n"
}

func cellsOf(t *testing.T, text string) (cells, ids []string) {
	t.Helper()
	var book struct{ Cells []map[string]any }
	err := json.Unmarshal([]byte(text), &book)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	for _, cell := range book.Cells {
		cells = append(cells, fmt.Sprint(cell))
		if id, has := cell["id"].(string); has {
			ids = append(ids, id)
		}
	}
	return cells, ids
}

// checkChoices tries each choice of a notebook's edits, and gives their number.
func checkChoices(t *testing.T, before, after string) int {
	t.Helper()
	edits := notebookEdits(before, after)
	if got := diff.Apply(before, edits); !diff.Same(got, after) {
		t.Fatalf("got %s, want %s", got, after)
	}
	oldCells, oldIDs := cellsOf(t, before)
	newCells, newIDs := cellsOf(t, after)
	for choice := range 1 << len(edits) {
		var chosen []diff.Edit
		for i, edit := range edits {
			if i > 0 && edit.Touches(edits[i-1]) {
				t.Fatalf("edits touch: %+v", edits)
			}
			if choice>>i&1 == 1 {
				chosen = append(chosen, edit)
			}
		}
		cells, ids := cellsOf(t, diff.Apply(before, chosen))
		isMixed := func(cell string) bool { return !slices.Contains(oldCells, cell) && !slices.Contains(newCells, cell) }
		isLost := func(id string) bool { return slices.Contains(newIDs, id) && !slices.Contains(ids, id) }
		if slices.ContainsFunc(cells, isMixed) || slices.ContainsFunc(oldIDs, isLost) || len(slices.Compact(slices.Sorted(slices.Values(ids)))) < len(ids) {
			t.Fatalf("from %v to %v, choice %b gives %v", oldCells, newCells, choice, cells)
		}
	}
	return len(edits)
}

func TestANotebookHasAHunkForEachCellOrReordering(t *testing.T) {
	for words, want := range map[string]int{
		"a b c d": 0, "a b! c d": 1, "a2 b2 c2 d2": 4, "c a b d2": 2, "d b c a": 1, "x a b2 c d y": 3, "a c": 2, "": 1,
	} {
		for _, withIDs := range []bool{true, false} {
			before, after := notebookOf("a b c d", withIDs), notebookOf(words, withIDs)
			for _, before := range []string{before, strings.ReplaceAll(before, "\n", "\r\n")} {
				if got := checkChoices(t, before, after); got != want {
					t.Errorf("%q, ids %v: got %d hunks, want %d", words, withIDs, got, want)
				}
			}
		}
	}
	before, after := notebookOf("a b c", true), notebookOf("a2 b c2", true)
	for name, change := range map[string]*strings.Replacer{
		"another version": strings.NewReplacer(": 4", ": 5"), "shared lines": strings.NewReplacer("},\n  {", "}, {"),
		"leading commas": strings.NewReplacer("},\n  {", "}\n  ,{"), "one line": strings.NewReplacer("\n", ""),
	} {
		if got := checkChoices(t, before, change.Replace(after)); got != 1 {
			t.Errorf("%s: got %d hunks", name, got)
		}
	}
}

func TestAnyChoiceOfANotebooksHunksIsValid(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		var words []string
		for _, word := range strings.Fields("x a b y c d e z") {
			if r.IntN(3) > 0 {
				words = append(words, word+[]string{"", "", "2", "!"}[r.IntN(4)])
			}
		}
		if len(words) > 0 && r.IntN(2) == 0 {
			i, j := r.IntN(len(words)), r.IntN(len(words))
			words[i], words[j] = words[j], words[i]
		}
		before, after := notebookOf("a b c d e", seed%3 > 0), notebookOf(strings.Join(words, " "), seed%3 > 0)
		checkChoices(t, before, after)

		stage := newStage(t, map[string]string{"n.ipynb": before})
		must(t, set(stage, "n.ipynb", after))
		ids := idsOf(stage.hunks)
		for _, i := range r.Perm(len(ids)) {
			must(t, stage.Accept(ids[i:i+1], stage.Save))
			cellsOf(t, disk(stage)["n.ipynb"])
		}
		if got := disk(stage)["n.ipynb"]; got != after {
			t.Fatalf("%v, accepted one by one, gives %s", words, got)
		}
	}
}
