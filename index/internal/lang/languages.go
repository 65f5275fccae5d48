package lang

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/lua"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/swift"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// Rules holds the query files and preludes.
//
//go:embed queries preludes
var Rules embed.FS

// A Language is one entry of the table.
type Language struct {
	Name    string
	Family  string // languages of one family see each other's declarations
	Modules Modules
	// Global means that top-level names are seen in every file, with no import.
	Global bool
	// ImplicitSelf means that a bare name may be a member of the type around it.
	ImplicitSelf bool
	// Overloads means that functions of one name and scope are different functions.
	Overloads bool

	extensions []string
	grammar    func() *sitter.Language
	queries    []string    // the first to claim a node wins
	serial     *sync.Mutex // for a grammar whose scanner keeps its state in globals

	query func() *query
	// Prelude declares the built-in types whose elements are worth following. It may be empty.
	Prelude func() *Facts
}

// Modules is the way in which an import's path leads to files.
type Modules uint8

// The module systems.
const (
	Files      Modules = iota // a file's path, or the end of one
	GoModules                 // a folder, by go.mod
	Node                      // a file, by Node's and TypeScript's rules
	Python                    // a file, by a dotted name
	Crates                    // a file, by Rust's module tree
	Namespaces                // the files that declare that package
)

var languages = []*Language{
	{Name: "go", extensions: []string{".go"}, grammar: golang.GetLanguage, Modules: GoModules},
	{Name: "python", extensions: []string{".py", ".pyi"}, grammar: python.GetLanguage, Modules: Python},
	{Name: "typescript", Family: "ecma", extensions: []string{".ts", ".mts", ".cts"}, grammar: typescript.GetLanguage,
		Modules: Node, queries: []string{"typescript", "ecma"}},
	{Name: "tsx", Family: "ecma", extensions: []string{".tsx"}, grammar: tsx.GetLanguage,
		Modules: Node, queries: []string{"typescript", "jsx", "ecma"}},
	{Name: "javascript", Family: "ecma", extensions: []string{".js", ".jsx", ".mjs", ".cjs"}, grammar: javascript.GetLanguage,
		Modules: Node, queries: []string{"javascript", "jsx", "ecma"}},
	{Name: "rust", extensions: []string{".rs"}, grammar: rust.GetLanguage, Modules: Crates, Overloads: true},
	{Name: "java", Family: "jvm", extensions: []string{".java"}, grammar: java.GetLanguage,
		Modules: Namespaces, ImplicitSelf: true, Overloads: true},
	{Name: "kotlin", Family: "jvm", extensions: []string{".kt", ".kts"}, grammar: kotlin.GetLanguage,
		Modules: Namespaces, ImplicitSelf: true, Overloads: true},
	{Name: "c", extensions: []string{".c"}, grammar: c.GetLanguage, Global: true},
	{Name: "cpp", Family: "c", extensions: []string{".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"}, grammar: cpp.GetLanguage,
		Global: true, ImplicitSelf: true, Overloads: true, queries: []string{"cpp", "c"}},
	{Name: "csharp", extensions: []string{".cs"}, grammar: csharp.GetLanguage, Modules: Namespaces, ImplicitSelf: true, Overloads: true},
	{Name: "ruby", extensions: []string{".rb", ".rake"}, grammar: ruby.GetLanguage, Global: true, ImplicitSelf: true},
	{Name: "php", extensions: []string{".php"}, grammar: php.GetLanguage, Modules: Namespaces},
	{Name: "swift", extensions: []string{".swift"}, grammar: swift.GetLanguage, Global: true, ImplicitSelf: true, Overloads: true},
	{Name: "lua", extensions: []string{".lua"}, grammar: lua.GetLanguage, Global: true, serial: new(sync.Mutex)},
	{Name: "bash", extensions: []string{".sh", ".bash"}, grammar: bash.GetLanguage, Global: true},
}

var byExtension = map[string]*Language{}

func init() {
	for _, l := range languages {
		if l.Family == "" {
			l.Family = l.Name
		}
		if l.queries == nil {
			l.queries = []string{l.Name}
		}
		for _, extension := range l.extensions {
			byExtension[extension] = l
		}
		l.query = sync.OnceValue(l.compile)
		l.Prelude = sync.OnceValue(l.readPrelude)
	}
}

// Of gives a file's language, or nil.
func Of(name string) *Language { return byExtension[strings.ToLower(path.Ext(name))] }

// readPrelude parses the family's prelude, which is written in its first language.
func (l *Language) readPrelude() *Facts {
	text, err := Rules.ReadFile("preludes/" + l.Family + ".txt")
	if err != nil {
		return Empty()
	}
	first := languages[slices.IndexFunc(languages, func(other *Language) bool { return other.Family == l.Family })]
	parsed, err := first.Parse(string(text), Options{Limit: time.Hour})
	if err != nil {
		return Empty()
	}
	return parsed.Facts
}

// Empty gives the facts of a file that declares nothing.
func Empty() *Facts {
	return &Facts{Decls: []Decl{{After: 1}}, Exprs: []Expr{{}}, Texts: "\x00"}
}
