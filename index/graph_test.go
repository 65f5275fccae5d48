package index

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

// project writes files, given as names and texts in turn, and gives the index a cache of its own.
func project(t testing.TB, files ...string) string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	root := t.TempDir()
	write(t, root, files...)
	return root
}

func write(t testing.TB, root string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(root, files[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(files[i+1]), 0o644))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, root string, options Options) *Index {
	x := Open(root, options)
	t.Cleanup(func() { x.Close() })
	return x
}

func ask(t *testing.T, x *Index, q Query) []Hit {
	t.Helper()
	hits, err := x.Query(t.Context(), q)
	must(t, err)
	return hits
}

// expect compares hits with a list of places, or else of names. A question mark follows one that is uncertain.
func expect(t *testing.T, x *Index, q Query, want string) {
	t.Helper()
	var got []string
	for _, hit := range ask(t, x, q) {
		text := hit.Name
		if strings.Contains(want, ":") {
			text = fmt.Sprint(hit.Path, ":", hit.Line)
		}
		if !hit.Certain {
			text += "?"
		}
		got = append(got, text)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s %s:\n got %s\nwant %s", q.Kind, q.Target, strings.Join(got, " "), want)
	}
}

func archives(t testing.TB) map[string]*txtar.Archive {
	names, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	all := map[string]*txtar.Archive{}
	for _, name := range names {
		all[filepath.Base(name)], err = txtar.ParseFile(name)
		must(t, err)
	}
	return all
}

// TestLanguages runs the questions that head each archive, as "KIND TARGET: HITS", on its files as editors may save them.
func TestLanguages(t *testing.T) {
	savings := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"crlf":  func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"utf16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	}
	for name, archive := range archives(t) {
		for saving, save := range savings {
			t.Run(name+"/"+saving, func(t *testing.T) {
				root := project(t)
				for _, file := range archive.Files {
					write(t, root, file.Name, save(string(file.Data)))
				}
				x := open(t, root, Options{Watch: true})
				for line := range strings.Lines(string(archive.Comment)) {
					question, want, _ := strings.Cut(line, ": ")
					kind, target, _ := strings.Cut(question, " ")
					expect(t, x, Query{Kind: kind, Target: target}, strings.TrimSpace(want))
				}
			})
		}
	}
}
