package bench

import (
	"encoding/json"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/agentls/agentls/index"
)

type place struct {
	Path string
	Line int
}

// A truth is a declaration with the lines that use it, according to a compiler.
type truth struct {
	place
	Kind string
	Uses []place
}

var goPackageSets = []struct{ name, packages string }{
	{"web", `net/http net/url net/textproto go/ast go/parser go/printer go/token go/scanner encoding/json
		text/template text/template/parse bufio bytes strings io`},
	{"data", `go/types go/ast go/token go/constant container/heap container/list archive/tar archive/zip database/sql
		database/sql/driver encoding/xml encoding/gob log/slog regexp regexp/syntax sync context io io/fs sort slices image
		image/color image/png time math/big`},
}

// BenchmarkIndexGoReferences scores references against go/types, on standard packages copied into an ordinary module.
func BenchmarkIndexGoReferences(b *testing.B) {
	for _, set := range goPackageSets {
		b.Run(set.name, func(b *testing.B) {
			root := b.TempDir()
			scoreReferences(b, root, goTruths(b, root, strings.Fields(set.packages)))
		})
	}
}

// BenchmarkIndexTypeScriptReferences scores references against the TypeScript compiler, on the sources of npm packages.
func BenchmarkIndexTypeScriptReferences(b *testing.B) {
	work := b.TempDir()
	if err := os.CopyFS(work, os.DirFS("typescript")); err != nil {
		b.Fatal(err)
	}
	runPeer(b, work, "npm", "install", "--silent", "--ignore-scripts")
	runPeer(b, work, "npx", "tsc", "--strict", "--target", "es2022", "--module", "commonjs", "oracle.ts")
	for _, name := range []string{"rxjs", "@tanstack/query-core", "mobx"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			root := b.TempDir()
			if err := os.CopyFS(root, os.DirFS(filepath.Join(work, "node_modules", name, "src"))); err != nil {
				b.Fatal(err)
			}
			var truths []truth
			if err := json.Unmarshal(runPeer(b, work, "node", "oracle.js", root), &truths); err != nil {
				b.Fatal(err)
			}
			scoreReferences(b, root, truths)
		})
	}
}

func runPeer(b *testing.B, dir, program string, args ...string) []byte {
	b.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, os.Stderr
	output, err := command.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%.2000s", program, err, output)
	}
	return output
}

func writeIndexed(b *testing.B, root, name string, text []byte) {
	b.Helper()
	name = filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(name, text, 0o644); err != nil {
		b.Fatal(err)
	}
}

func goSource(b *testing.B) string {
	return filepath.Join(strings.TrimSpace(string(runPeer(b, ".", "go", "env", "GOROOT"))), "src")
}

// goTruths copies the packages to root, and gives their functions, methods and types.
func goTruths(b *testing.B, root string, paths []string) (truths []truth) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Env: append(os.Environ(), "CGO_ENABLED=0")}, paths...)
	if err != nil {
		b.Fatal(err)
	}
	source, moved := goSource(b)+string(filepath.Separator), []string(nil)
	for _, path := range paths {
		moved = append(moved, `"`+path+`"`, `"example.com/m/`+path+`"`)
	}
	writeIndexed(b, root, "go.mod", []byte("module example.com/m\n"))
	uses := map[types.Object][]place{}
	locate := func(p *packages.Package, node interface{ Pos() token.Pos }) place {
		position := p.Fset.PositionFor(node.Pos(), false)
		return place{filepath.ToSlash(strings.TrimPrefix(position.Filename, source)), position.Line}
	}
	for _, p := range loaded {
		for _, file := range p.GoFiles {
			text, err := os.ReadFile(file)
			if err != nil {
				b.Fatal(err)
			}
			writeIndexed(b, root, strings.TrimPrefix(file, source), []byte(strings.NewReplacer(moved...).Replace(string(text))))
		}
		for name, object := range p.TypesInfo.Uses {
			if function, ok := object.(*types.Func); ok {
				object = function.Origin()
			}
			uses[object] = append(uses[object], locate(p, name))
		}
	}
	for _, p := range loaded {
		for name, object := range p.TypesInfo.Defs {
			if kind := goKind(object); kind != "" {
				truths = append(truths, truth{locate(p, name), kind, uses[object]})
			}
		}
	}
	return truths
}

func goKind(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		if object.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.TypeName:
		if _, isParameter := object.Type().(*types.TypeParam); !isParameter {
			return "type"
		}
	}
	return ""
}

// scoreReferences counts distinct lines. It leaves out declarations that share a line, which PATH:LINE cannot tell apart.
func scoreReferences(b *testing.B, root string, truths []truth) {
	b.Setenv("XDG_CACHE_HOME", b.TempDir())
	x := index.Open(root, index.Options{Watch: true})
	defer x.Close()
	onLine := map[place]int{}
	for _, t := range truths {
		onLine[t.place]++
	}
	type tally struct{ actual, certain, right, found float64 }
	tallies := map[string]*tally{"function": {}, "type": {}, "method": {}}
	for _, t := range truths {
		if onLine[t.place] > 1 {
			continue
		}
		hits, err := x.Query(b.Context(), index.Query{Kind: "references", Target: fmt.Sprint(t.Path, ":", t.Line)})
		if err != nil {
			b.Fatal(err)
		}
		actual, sum := map[place]bool{}, tallies[t.Kind]
		for _, use := range t.Uses {
			actual[use] = true
		}
		sum.actual += float64(len(actual))
		for _, hit := range hits {
			right := actual[place{hit.Path, hit.Line}]
			sum.found, sum.certain, sum.right = sum.found+one(right), sum.certain+one(hit.Certain), sum.right+one(right && hit.Certain)
		}
	}
	b.ReportMetric(0, "ns/op")
	for kind, sum := range tallies {
		b.ReportMetric(sum.actual, kind+"-lines")
		b.ReportMetric(sum.right/sum.certain, kind+"-precision")
		b.ReportMetric(sum.right/sum.actual, kind+"-recall")
		b.ReportMetric(sum.found/sum.actual, kind+"-recall-with-uncertain")
	}
}

func one(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
