package workspace

import (
	"encoding/json"
	"testing"

	"github.com/agentls/agentls/internal/diff"
)

func TestEachHunkOfANotebookLeavesItValid(t *testing.T) {
	before := "[\n\"a\",\n\"b\",\n\"c\",\n\"d\",\n\"e\",\n\"f\"\n]\n"
	after := "[\n\"A\",\n\"b\",\n[\n\"c\",\n\"d\",\n\"x\"],\n\"e\",\n\"F\"\n]\n"
	edits := keepValid(before, after, diff.Compute(before, after))
	if len(edits) != 3 || diff.Apply(before, edits) != after {
		t.Fatalf("got %+v", edits)
	}
	for _, edit := range edits {
		if text := diff.Apply(before, []diff.Edit{edit}); !json.Valid([]byte(text)) {
			t.Errorf("%+v alone gives %s", edit, text)
		}
	}
}
