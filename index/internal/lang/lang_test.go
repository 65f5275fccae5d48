package lang

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"golang.org/x/tools/txtar"
)

// samples gives a text in every language.
func samples(t testing.TB) map[*Language]string {
	names, _ := filepath.Glob("../../testdata/*.txtar")
	texts := map[*Language]string{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if l := Of(file.Name); l != nil && len(file.Data) > len(texts[l]) {
				texts[l] = string(file.Data)
			}
		}
	}
	if len(texts) != len(languages) {
		t.Fatalf("%d of %d languages have a sample", len(texts), len(languages))
	}
	return texts
}

// TestTheFlatTreeIsTheBindingsTree guards what tree.c assumes of the binding.
func TestTheFlatTreeIsTheBindingsTree(t *testing.T) {
	type shape struct{ start, end, children int }
	for l, text := range samples(t) {
		var flat tree
		if err := flat.parse(l, text, time.Minute); err != nil {
			t.Fatal(err)
		}
		var got, want []shape
		for i, n := range flat.nodes {
			if n.named {
				got = append(got, shape{start: int(n.start), end: int(n.end)})
				for range flat.children(int32(i)) {
					got[len(got)-1].children++
				}
			}
		}
		root, err := sitter.ParseCtx(context.Background(), []byte(text), l.grammar())
		if err != nil {
			t.Fatal(err)
		}
		var walk func(*sitter.Node)
		walk = func(n *sitter.Node) {
			at := len(want)
			want = append(want, shape{start: int(n.StartByte()), end: int(n.EndByte())})
			for i := range int(n.NamedChildCount()) {
				if walk(n.NamedChild(i)); !n.NamedChild(i).IsExtra() {
					want[at].children++
				}
			}
		}
		if walk(root); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", l.Name, got, want)
		}
	}
}

func TestParsingHasATimeLimit(t *testing.T) {
	junk := strings.Repeat("func ( [ { ) if , ", 50_000)
	if _, err := Of("a.go").Parse(junk, Options{Limit: time.Millisecond}); !errors.Is(err, errTooHard) {
		t.Errorf("got %v", err)
	}
	if parsed, err := Of("a.go").Parse("package a\nfunc F() {}\n", Options{Limit: time.Minute}); err != nil || parsed.Find("F") == 0 {
		t.Errorf("the next parse: %v", err)
	}
}

func TestParsingHasAMemoryLimit(t *testing.T) {
	if _, err := Of("a.cpp").Parse("x = "+strings.Repeat("a<\n", 100_000), Options{Limit: time.Hour}); !errors.Is(err, errTooHard) {
		t.Errorf("got %v", err)
	}
}

func TestASignatureStartsWithAWholeCharacter(t *testing.T) {
	for _, gap := range []string{"", " ", "  "} {
		parsed, err := Of("a.js").Parse("/* "+strings.Repeat("語", 60)+" */"+gap+"function f() {}\n", Options{Limit: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		if got := parsed.Text(parsed.Decls[1].Signature); !strings.HasPrefix(got, "語") || !strings.HasSuffix(got, "function f()") {
			t.Errorf("got %q", got)
		}
	}
}

func checkParse(t *testing.T, l *Language, text string) {
	parsed, err := l.Parse(text, Options{Limit: time.Second, Detail: true})
	if errors.Is(err, errTooHard) {
		return
	}
	if err != nil {
		t.Fatalf("%s: %v in %.300q", l.Name, err, text)
	}
	if decoded := Decode(parsed.Encode()); !reflect.DeepEqual(decoded, parsed.Facts) {
		t.Fatalf("%s: the facts of %.300q change when stored", l.Name, text)
	}
}

func TestMangledTextParses(t *testing.T) {
	texts := samples(t)
	for _, l := range languages {
		random, text := rand.New(rand.NewPCG(3, 4)), texts[l]
		checkParse(t, l, "")
		for range 30 {
			from, to := random.IntN(len(text)), random.IntN(len(text))
			checkParse(t, l, text[:from]+text[to:])
		}
	}
}

// TestDeepNestingParses goes past the fixed buffers in which the grammars' scanners keep their state.
func TestDeepNestingParses(t *testing.T) {
	var indented strings.Builder
	for depth := range 1100 {
		indented.WriteString(strings.Repeat(" ", depth) + "if x:\n")
	}
	checkParse(t, Of("a.py"), indented.String())
	for _, l := range languages {
		for _, opening := range []string{"(", "a.", `f"{`, `"#{`, `"${`, "`${", `$"{`, "<<A ", "<<<A\n{$", "cat <<" + strings.Repeat("A", 1100) + "\n"} {
			checkParse(t, l, assignment(l)+strings.Repeat(opening, 1+2400/len(opening)))
		}
	}
}

func TestAScannerThatAbortsFailsOnlyItsParse(t *testing.T) {
	tag := strings.Repeat("A", 300)
	for name, text := range map[string]string{"a.rb": "x = <<" + tag + "\ntext\n" + tag + "\n", "a.kt": "val x = " + strings.Repeat(`"${`, 1100)} {
		if _, err := Of(name).Parse(text, Options{Limit: time.Minute}); !errors.Is(err, errTooHard) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// TestHeredocsThatFillTheScannersBufferParse tries each length around that of the buffer.
func TestHeredocsThatFillTheScannersBufferParse(t *testing.T) {
	for length := 1000; length < 1030; length++ {
		tag := strings.Repeat("A", length)
		checkParse(t, Of("a.sh"), "cat <<"+tag+"\ntext\n"+tag+"\n")
		checkParse(t, Of("a.rb"), "x = <<"+tag+"\ntext\n"+tag+"\n")
	}
}

func assignment(l *Language) string {
	if l.Name == "php" {
		return "<?php $x = "
	}
	return "x = "
}

func FuzzParse(f *testing.F) {
	for l, text := range samples(f) {
		f.Add(l.extensions[0], text)
	}
	f.Fuzz(func(t *testing.T, extension, text string) {
		if l := Of(extension); l != nil {
			checkParse(t, l, text)
		}
	})
}
