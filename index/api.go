// Package index answers questions about a project's code: where a symbol is declared, what uses it,
// and which code best matches some words. It needs no build and no language server.
//
// Paths are relative to the project's root and use slashes. Lines and columns count from 1.
package index

import "context"

// Options configure an Index. The zero value suits a short-lived process.
type Options struct {
	// Exclude holds .gitignore patterns for files that are never read, beside the built-in secrets. One with ! lets a file in.
	Exclude []string
	// Watch follows the tree's changes. Without it, or where no watcher can be had, each query scans for them.
	Watch bool
	// Embed, if set, gives a vector for each text. It runs in the background, and search fuses its ranking with BM25.
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
	// EmbedModel names the model behind Embed, and keys the cache of vectors.
	EmbedModel string
}

// A Query is one question.
type Query struct {
	// Kind and Target are one of:
	//
	//	definition, implementations, references, callers, callees, uses   a symbol
	//	impact                                                            a symbol or a file
	//	outline, imports, importers                                       a file
	//	search                                                            words or an identifier
	//	grep                                                              a regular expression
	//	map                                                               a file or words
	//
	// A symbol is Name, Type.Name, PATH:LINE or PATH:LINE:COLUMN.
	Kind, Target string
	// Limit caps the hits. Zero means no cap, or 20 for search.
	Limit int
	// Under keeps only the hits in this file or folder. grep looks in it even if it is ignored.
	Under string
	// Keep, if set, keeps only the hits in the files that it accepts. It must be safe for concurrent use, as must View.
	Keep func(path string) bool
	// View, if set, gives the text that grep searches in place of a file's own. Hits count the lines of that text.
	View func(path, text string) string
	// Overlay holds decoded text, by path, that stands over the disk for this query.
	// A nil value is a deleted file. The slices must never be changed.
	Overlay map[string][]byte
}

// A Hit is one place in the project.
type Hit struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Column  int    `json:"column"` // of the name, in bytes
	Name    string `json:"name"`   // unqualified
	Kind    string `json:"kind"`
	// Certain is false for a match by name that could not be resolved.
	Certain   bool   `json:"certain"`
	Container string `json:"container,omitempty"` // the type that owns a method or field
	Text      string `json:"text,omitempty"`      // a declaration's signature, or the line that matched
	Test      bool   `json:"test,omitempty"`
}

// Stats describe an index.
type Stats struct {
	Files   int       `json:"files"`
	Parsed  int       `json:"parsed"` // since Open
	Symbols int       `json:"symbols"`
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped is a file or folder that the index leaves out, though no rule ignores it.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Syntax is what Parse finds in one text.
type Syntax struct {
	Errors   []int // lines
	Comments []Comment
	Symbols  []Hit
}

// A Comment includes its delimiters.
type Comment struct {
	Line, EndLine int
	Text          string
}
