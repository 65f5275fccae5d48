package index

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// FuzzQuery asks anything of a project in three languages, one of whose files is any text.
func FuzzQuery(f *testing.F) {
	root, all, names := project(f), archives(f), []string{}
	for _, language := range []string{"go", "python", "typescript"} {
		for _, file := range all[language+".txtar"].Files {
			write(f, root, file.Name, string(file.Data))
			names = append(names, file.Name)
			f.Add(uint8(len(names)), []string{"Disk.Save", file.Name, file.Name + ":5:7", "(*T)::a#b"}[len(names)%4], uint8(len(names)-1), string(file.Data))
		}
	}
	x, kindNames := open(f, root, Options{Watch: true}), slices.Sorted(maps.Keys(kinds))
	f.Fuzz(func(t *testing.T, kind uint8, target string, file uint8, text string) {
		edited := names[int(file)%len(names)]
		q := Query{Kind: kindNames[int(kind)%len(kindNames)], Target: target, Limit: 30, Overlay: map[string][]byte{edited: []byte(text)}}
		hits, err := x.Query(t.Context(), q)
		if err != nil && strings.HasPrefix(err.Error(), "the index failed") || len(hits) > q.Limit {
			t.Fatalf("%s %q gives %d hits and %v", q.Kind, target, len(hits), err)
		}
		for i, h := range hits {
			pastTheEnd := h.Path == edited && h.EndLine > 1+strings.Count(text, "\n")
			if !slices.Contains(names, h.Path) || h.Line < 1 || h.EndLine < h.Line || h.Column < 1 || pastTheEnd || i > 0 && h.Certain && !hits[i-1].Certain {
				t.Errorf("%s %q gives %+v", q.Kind, target, h)
			}
		}
	})
}
