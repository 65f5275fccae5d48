package builtin

import (
	"path"
	"strings"
)

// candidate is a model of the list. docs/builtin.md gives the reasons for each.
type candidate struct {
	repo, licence string
	weights       int64   // bytes once imported, which are read for every token
	memory        int64   // bytes in use with a working context
	speed         float64 // the fewest passes a second that are worth having
}

// The lists are in order of merit. Every repository is its publisher's own.
var (
	chatModels = []candidate{
		{"Qwen/Qwen3.5-9B", "Apache-2.0", 5.7 * gb, 9 * gb, 10},
		{"Qwen/Qwen3.5-4B", "Apache-2.0", 2.7 * gb, 5.5 * gb, 10},
		{"Qwen/Qwen3.5-2B", "Apache-2.0", 1.3 * gb, 3.5 * gb, 10},
		{"Qwen/Qwen2.5-Coder-1.5B-Instruct", "Apache-2.0", 1.0 * gb, 2.2 * gb, 10},
		{"HuggingFaceTB/SmolLM2-1.7B-Instruct", "Apache-2.0", 1.1 * gb, 3 * gb, 10},
	}
	// An embedding model reads a whole project, so the larger one needs a GPU.
	embeddingModels = []candidate{
		{"Qwen/Qwen3-Embedding-0.6B-GGUF", "Apache-2.0", 0.64 * gb, 2 * gb, 100},
		{"sentence-transformers/all-MiniLM-L6-v2", "Apache-2.0", 0.05 * gb, 0.2 * gb, 100},
	}
)

func (c candidate) source() source {
	s := source{title: c.repo, repo: c.repo, licence: c.licence}
	name, isGGUF := strings.CutSuffix(path.Base(c.repo), "-GGUF")
	if s.name = strings.ToLower(name); isGGUF {
		s.quant = "Q8_0"
	}
	return s
}
