package builtin

import (
	"fmt"
	"path"
	"strings"

	"golang.org/x/mod/semver"
)

// candidate is a model of the list. docs/builtin.md gives the reasons for each.
type candidate struct {
	repo, quant, licence string

	// What it needs; zero where it is the last resort of any machine.
	memory    int64   // bytes, with a working context
	bandwidth float64 // bytes a second
	ollama    string  // the oldest version that can import it
}

const (
	apache = "Apache-2.0"
	// Writing a token reads all the weights once, so a model needs a bandwidth of its size times this.
	tokensPerSecond = 10
)

// The lists are in order of merit. Every repository is its publisher's own.
var (
	chatModels = []candidate{
		{repo: "Qwen/Qwen3.5-9B", licence: apache, memory: 9 * gb, bandwidth: 5.5 * gb * tokensPerSecond, ollama: "0.18.0"},
		{repo: "Qwen/Qwen3.5-4B", licence: apache, memory: 6 * gb, bandwidth: 2.7 * gb * tokensPerSecond, ollama: "0.18.0"},
		{repo: "Qwen/Qwen3.5-2B", licence: apache, memory: 3.5 * gb, bandwidth: 1.3 * gb * tokensPerSecond, ollama: "0.18.0"},
		{repo: "Qwen/Qwen2.5-Coder-1.5B-Instruct", licence: apache},
		{repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct", licence: apache},
	}
	embeddingModels = []candidate{
		// It must read a whole project, which takes a GPU.
		{repo: "Qwen/Qwen3-Embedding-0.6B-GGUF", quant: "Q8_0", licence: apache, memory: 2 * gb, bandwidth: m1Bandwidth, ollama: "0.18.0"},
		{repo: "sentence-transformers/all-MiniLM-L6-v2", licence: apache},
	}
)

func (c candidate) source() source {
	name := strings.TrimSuffix(strings.ToLower(path.Base(c.repo)), "-gguf")
	return source{title: c.repo, name: name, repo: c.repo, quant: c.quant, licence: c.licence}
}

// objection says why c does not suit the machine, or is empty.
func (c candidate) objection(m machine) string {
	// An Ollama built from source calls itself 0.0.0.
	if m.ollama != "0.0.0" && semver.Compare("v"+m.ollama, "v"+c.ollama) < 0 {
		return fmt.Sprintf("it needs Ollama %s or later, and this is %s", c.ollama, m.ollama)
	}
	objection := fmt.Sprintf("it needs %s of memory to itself", size(c.memory))
	for _, d := range m.devices {
		if c.memory <= d.memory {
			if c.bandwidth <= d.bandwidth {
				return ""
			}
			objection = "it would be too slow on this machine"
		}
	}
	return objection
}
