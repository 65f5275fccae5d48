package index

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// An Index answers queries about one project. It is safe for concurrent use.
type Index struct {
	root     string
	excluded workspace.Exclusions
}

// Open returns at once.
func Open(root string, options Options) *Index {
	return &Index{root, workspace.NewExclusions(options.Exclude)}
}

// Close releases the index.
func (x *Index) Close() error { return nil }

func (x *Index) texts(overlay map[string][]byte) map[string]string {
	texts := map[string]string{}
	workspace.Walk(x.root, ".", x.excluded, func(name string) {
		if raw, err := os.ReadFile(filepath.Join(x.root, name)); err == nil {
			texts[name] = workspace.Decode(raw)
		}
	})
	for name, text := range overlay {
		if texts[name] = string(text); text == nil {
			delete(texts, name)
		}
	}
	maps.DeleteFunc(texts, func(name, text string) bool {
		return x.excluded.Match(name, false) || workspace.IsBinary(text) || workspace.IsPrivateKey(text)
	})
	return texts
}

// Refresh waits until the index is current.
func (x *Index) Refresh(ctx context.Context) (Stats, error) {
	var stats Stats
	for name, text := range x.texts(nil) {
		stats.Files++
		stats.Parsed++
		stats.Symbols += len(Parse(name, []byte(text)).Symbols)
	}
	return stats, ctx.Err()
}

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)

// Query answers one question.
func (x *Index) Query(ctx context.Context, q Query) ([]Hit, error) {
	pattern := `\b` + regexp.QuoteMeta(q.Target[strings.LastIndex(q.Target, ".")+1:]) + `\b`
	if q.Kind == "grep" {
		pattern = q.Target
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	hits, scores, texts := []Hit{}, map[Hit]float64{}, x.texts(q.Overlay)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if q.Under != "" && q.Under != "." && !strings.HasPrefix(name+"/", q.Under+"/") {
			continue
		}
		symbols, lines := Parse(name, []byte(texts[name])).Symbols, strings.Split(texts[name], "\n")
		switch q.Kind {
		case "definition", "outline":
			for _, s := range symbols {
				if q.Target == name || q.Target == s.Name || q.Target == fmt.Sprint(name, ":", s.Line) {
					hits = append(hits, s)
				}
			}
		case "search":
			for _, s := range symbols {
				body := strings.ToLower(strings.Join(lines[s.Line-1:s.EndLine], "\n"))
				for _, w := range word.FindAllString(q.Target, -1) {
					scores[s] += math.Log1p(float64(strings.Count(body, strings.ToLower(w))))
				}
				if scores[s] > 0 {
					hits = append(hits, s)
				}
			}
		case "grep", "references", "callers":
			for i, line := range lines {
				hit, declares := Hit{Path: name, Line: i + 1, EndLine: i + 1, Column: 1, Text: strings.TrimSpace(line)}, false
				for _, s := range symbols {
					if s.Line <= i+1 && i+1 <= s.EndLine {
						hit.Name, hit.Kind, declares = s.Name, s.Kind, s.Line == i+1 && s.Name == q.Target
					}
				}
				if re.MatchString(line) && (q.Kind == "grep" || !declares) {
					hits = append(hits, hit)
				}
			}
		default:
			return nil, fmt.Errorf("unknown query kind %q: use definition, references, callers, outline, search or grep", q.Kind)
		}
	}
	sort.SliceStable(hits, func(i, j int) bool { return scores[hits[i]] > scores[hits[j]] })
	if q.Limit == 0 && q.Kind == "search" {
		q.Limit = 20
	}
	if q.Limit > 0 {
		hits = hits[:min(len(hits), q.Limit)]
	}
	return hits, ctx.Err()
}

var grammars = map[string]*sitter.Language{".go": golang.GetLanguage(), ".py": python.GetLanguage(), ".ts": typescript.GetLanguage()}

var kinds = map[string]string{
	"function_declaration": "function", "function_definition": "function", "method_declaration": "method",
	"method_definition": "method", "type_spec": "type", "class_definition": "class", "class_declaration": "class",
}

// Parse reads one text with no index. The result is zero for an unknown language.
func Parse(name string, text []byte) (syntax Syntax) {
	grammar := grammars[path.Ext(name)]
	if grammar == nil {
		return syntax
	}
	root, err := sitter.ParseCtx(context.Background(), text, grammar)
	if err != nil {
		return syntax
	}
	var walk func(n *sitter.Node)
	walk = func(n *sitter.Node) {
		line, end := int(n.StartPoint().Row)+1, int(n.EndPoint().Row)+1
		switch id := n.ChildByFieldName("name"); {
		case n.IsError() || n.IsMissing():
			syntax.Errors = append(syntax.Errors, line)
		case n.Type() == "comment":
			syntax.Comments = append(syntax.Comments, Comment{line, end, n.Content(text)})
		case kinds[n.Type()] != "" && id != nil:
			signature, _, _ := strings.Cut(n.Content(text), "\n")
			syntax.Symbols = append(syntax.Symbols, Hit{Path: name, Line: line, EndLine: end, Certain: true,
				Column: int(id.StartPoint().Column) + 1, Name: id.Content(text), Kind: kinds[n.Type()], Text: signature})
		}
		for i := range int(n.ChildCount()) {
			walk(n.Child(i))
		}
	}
	walk(root)
	return syntax
}
