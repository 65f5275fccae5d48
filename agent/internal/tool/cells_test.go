package tool

import (
	"os"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/notebook"
	"github.com/agentls/agentls/internal/secret"
)

var book = `{
 "cells": [
  {
   "cell_type": "code",
   "execution_count": 1,
   "id": "one",
   "metadata": {},
   "outputs": [
    {
     "data": {
      "image/png": "` + strings.Repeat("QUJD", 25_000) + `",
      "text/plain": ["drawn with hunter2-made-up-key"]
     },
     "output_type": "display_data"
    }
   ],
   "source": [
    "rate = \"low\"\n",
    "plot_walrus(rate, 'hunter2-made-up-key')"
   ]
  },
  {
   "cell_type": "markdown",
   "id": "two",
   "metadata": {},
   "source": [
    "Notes"
   ]
  }
 ],
 "metadata": {"kernelspec": {}},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

func TestANotebookIsReadSearchedAndEditedAsCells(t *testing.T) {
	f := newFiles(t, map[string]string{"n.ipynb": book, "broken.ipynb": `{"cells": [`})
	f.Secrets.Masker = &secret.Masker{}
	f.Secrets.LearnKeys("hunter2-made-up-key")
	edit := func(old, new string) args { return args{"path": "n.ipynb", "old": old, "new": new} }
	play(t, f, []step{
		{"read_file", args{"path": "n.ipynb"}, has("# %% [code] one\nrate = \"low\"\n", "#=> [image/png, not shown]\n# %% [markdown] two\n", "!QUJD", "!hunter2")},
		{"grep", args{"pattern": `^rate = "low"$|QUJD`}, has("=n.ipynb:2: rate = \"low\"\n")},
		{"grep", args{"pattern": "plot", "context": 1}, has("3:plot_walrus", "!hunter2")},
		{"search", args{"query": "plot walrus"}, has("n.ipynb:1: \n# %% [code] one\nrate", "!hunter2")},
		{"edit_file", edit("drawn", "painted"), has("error: ", "cannot be edited")},
		{"edit_file", edit("# %% [code] one\n", ""), has("error: ", "start each cell")},
		{"write_file", args{"path": "n.ipynb", "content": `{"cells": [`}, has("error: ", "start each cell")},
		{"write_file", args{"path": "n.ipynb", "content": ""}, has("error: ")},
		{"edit_file", edit("\"low\"\nplot_walrus", "\"high\"\nplot_heron"), has("Changed n.ipynb. No cell was run")},
		{"read_file", args{"path": "broken.ipynb"}, has(`{"cells": [`)},
		{"edit_file", args{"path": "broken.ipynb", "old": "[", "new": "[]}"}, has("Changed")},
		{"write_file", args{"path": "new.ipynb", "content": "x = 1\n"}, has("error: ", "start each cell")},
		{"write_file", args{"path": "new.ipynb", "content": "# %% [code]\nx = 1\n"}, has("Created")},
		{"write_file", args{"path": "new.ipynb", "content": "# %% [markdown]\nEnd\n", "append": true}, has("Changed")},
		{"read_file", args{"path": "new.ipynb"}, has("x = 1\n# %% [markdown] ")},
		{"delete_file", args{"path": "new.ipynb"}, has("Deleted")},
	})
	want := strings.NewReplacer("low", "high", "walrus", "heron").Replace(book)
	if got, _ := f.Stage.Read("n.ipynb"); got != want {
		t.Errorf("got %s", strings.ReplaceAll(got, "QUJD", ""))
	}
}

func TestARewriteOfANotebookKeepsWhatTheModelDidNotSee(t *testing.T) {
	small := strings.ReplaceAll(book, "QUJD", "")
	for name, rewrite := range map[string]func(view string) string{
		"as cells": func(view string) string { return strings.Replace(view, "low", "high", 1) },
		"as JSON":  func(string) string { return strings.NewReplacer("low", "high", "kernelspec", "lost").Replace(small) },
	} {
		f := newFiles(t, map[string]string{"n.ipynb": small})
		call(t, f, "read_file", args{"path": "n.ipynb"})
		typed := strings.Replace(small, "Notes", "My notes", 1)
		if err := os.WriteFile(f.Stage.OnDisk("n.ipynb"), []byte(typed), 0o644); err != nil {
			t.Fatal(err)
		}
		result := call(t, f, "write_file", args{"path": "n.ipynb", "content": rewrite(notebook.Parse(small).View(strings.Clone))})
		if got, _ := f.Stage.Read("n.ipynb"); got != strings.Replace(typed, "low", "high", 1) {
			t.Errorf("%s: %s\n%s", name, result, got)
		}
	}
}

func TestABrokenNotebookIsSaidToBeText(t *testing.T) {
	const book = `{"cells": [{"cell_type": "code", "execution_count": 1, "source": "x"}], "nbformat": 4}`
	f := newFiles(t, map[string]string{
		"good.ipynb": book, "nan.ipynb": strings.Replace(book, "1", "NaN", 1), "kind.ipynb": strings.Replace(book, "code", "Code", 1),
	})
	play(t, f, []step{
		{"read_file", args{"path": "good.ipynb"}, has("# %% [code]", "!not a valid")},
		{"read_file", args{"path": "nan.ipynb"}, has("not a valid notebook", "NaN")},
		{"read_file", args{"path": "kind.ipynb"}, has("not a valid notebook")},
	})
}
