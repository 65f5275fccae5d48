package match

import (
	"strings"
	"testing"
)

func TestGlobsMatchAsRipgrepsDo(t *testing.T) {
	paths := strings.Fields("a.go src/b.go src/x/c_test.go src/x/d.ts app/[id]/e.tsx cafe\u0301.md")
	for glob, want := range map[string]string{
		"*.go": "a.go src/b.go src/x/c_test.go", "./*.go": "a.go", "src/*.go": "src/b.go", "src/**/?.*": "src/b.go src/x/d.ts",
		"*.{ts,{tsx,rs}}": "src/x/d.ts app/[id]/e.tsx", "*.go, !*_test.go": "a.go src/b.go", "!src,!app/,!*.md": "a.go", "x/": "src/x/c_test.go src/x/d.ts",
		"[!b-z].go": "a.go", "app/[id]/*": "app/[id]/e.tsx", `app/\[id\]/**`: "app/[id]/e.tsx", "café.*": "cafe\u0301.md", "(": "",
	} {
		g, err := ParseGlob(glob)
		var got []string
		for _, path := range paths {
			if g.Match(path) {
				got = append(got, path)
			}
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v", glob, got, err)
		}
	}
}
