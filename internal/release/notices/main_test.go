package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAllThatIsLinkedHasItsTerms(t *testing.T) {
	parts, err := linked()
	if err != nil {
		t.Fatal(err)
	}
	text, err := notices(parts)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\n== golang.org/x/sys@", "/NOTICE\n", "/inputrc/LICENSE\n", "/APACHE-LICENSE-2.0\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	for _, p := range parts {
		if strings.Contains(p.name, "/go-tree-sitter@") && p.used != p.root {
			grammar, _, _ := strings.Cut(filepath.ToSlash(p.used[len(p.root)+1:]), "/")
			if !strings.Contains(undeclared, "\n"+grammar+" ") {
				t.Errorf("add the copyright line of the grammar %s to undeclared.txt", grammar)
			}
		}
	}
}

func TestAPackageWithoutALicenceIsRefused(t *testing.T) {
	folder := t.TempDir()
	if _, err := notices([]part{{"bare", folder, folder}}); err == nil || err.Error() != "bare has no licence file" {
		t.Errorf("got %v", err)
	}
}
