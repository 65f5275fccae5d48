package notebook

import (
	"regexp"
	"strings"
	"testing"
)

const (
	first  = `{"cell_type": "code", "metadata": {"n": 1.0}, "outputs": [{"text": "1\n"}], "source": ["caf\u00e9\n", "a"]}`
	second = `{"cell_type": "markdown", "metadata": {"tag": 2}, "source": "b\r\n# %% [code]\r\n#=> c"}`
	view   = "# %% [code] 1\ncafé\na\n#=> 1\n# %% [markdown] 2\nb\n\\# %% [code]\n\\#=> c\n"
)

func with(cells ...string) string {
	return `{"cells": [` + strings.Join(cells, ",") + `], "nbformat": 4, "nbformat_minor": 4}`
}

func TestOnlyTheEditedCellsChange(t *testing.T) {
	book := Parse(with(first, second))
	if got := book.View(strings.Clone); got != view {
		t.Fatalf("the view is %q", got)
	}
	one, two, _ := strings.Cut(view, "# %% [markdown]")
	two = "# %% [markdown]" + two
	added := `{"cell_type": "code","execution_count": null,"metadata": {},"outputs": [],"source": ["<x>"]}`
	for name, c := range map[string]struct{ view, want string }{
		"nothing":       {view, with(first, second)},
		"a line":        {strings.Replace(view, "\na\n", "\nz\n", 1), with(strings.Replace(first, `"\n", "a"`[1:], `\n","z"`, 1), second)},
		"a CRLF string": {strings.Replace(view, "b\n", "b\nz\n", 1), with(first, strings.Replace(second, `b\r\n`, `b\r\nz\r\n`, 1))},
		"a new cell":    {one + "\n# %%\n<x>\n\n" + two, with(first, added, second)},
		"a stale label": {"# %% [code] 1\n<x>\n# %% [code] 2\ncafé\na\n", with(added, first)},
		"a cell less":   {two, with(second)},
		"the order":     {two + one, with(second, first)},
		"a kind":        {one + "# %% [code] 2\n", with(first, `{"cell_type": "code","execution_count": null,"metadata": {"tag": 2},"outputs": [],"source": ""}`)},
		"no cell":       {"", with()},
	} {
		if got, err := book.Apply(c.view); got != c.want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestANewCellIsLaidOutAsJupyterDoes(t *testing.T) {
	got, _ := Parse(Empty).Apply("# %% [markdown]\na\nb\n")
	want := strings.Replace(Empty, "[]", `[
  {
   "cell_type": "markdown",
   "id": "ID",
   "metadata": {},
   "source": [
    "a\n",
    "b"
   ]
  }
 ]`, 1)
	if regexp.MustCompile(`"id": "\w{8}"`).ReplaceAllString(got, `"id": "ID"`) != want {
		t.Error(got)
	}
}

func TestPicturesAndLongOutputAreLeftOut(t *testing.T) {
	text := with(`{"cell_type": "markdown", "source": "old ![](data:image/png;base64,`+strings.Repeat("QUJD", 99)+`)"}`,
		`{"cell_type": "code", "source": "", "outputs": [{"text": "`+strings.Repeat(`row\n`, 99)+`"}, {"ename": "KeyError", "evalue": "k"}]}`)
	book := Parse(text)
	shown := book.View(strings.Clone)
	if strings.Contains(shown, "QUJD") || !strings.Contains(shown, "[88 more lines]") || !strings.HasSuffix(shown, "#=> KeyError: k\n") {
		t.Error(shown)
	}
	if got, err := book.Apply(strings.Replace(shown, "old", "new", 1)); got != strings.Replace(text, "old", "new", 1) {
		t.Error(got, err)
	}
}

// FuzzNotebook checks that an unchanged view changes no byte, and that any view leaves a notebook.
func FuzzNotebook(f *testing.F) {
	f.Add(with(first, second), view+"# %% [raw]\nx")
	f.Add(with("null"), "")
	f.Add(`{"nbformat": 3, "worksheets": []}`, "")
	f.Fuzz(func(t *testing.T, text, view string) {
		book := Parse(text)
		if book == nil {
			return
		}
		if same, err := book.Apply(book.View(strings.Clone)); same != text {
			t.Errorf("the view gave %q, %v", same, err)
		}
		if changed, err := book.Apply(view); err == nil && Parse(changed) == nil {
			t.Errorf("%q is no notebook", changed)
		}
	})
}
