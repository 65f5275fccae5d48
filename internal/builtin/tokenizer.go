package builtin

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// Ollama's converter does not recognise SmolLM's way of splitting text, and labels it "default".
// That one parts punctuation from the space before it, so code reaches the model in tokens
// that it was not trained on. Ollama has no setting for the label: the file must be changed.

var weightsLine = regexp.MustCompile(`(?m)^FROM (.+)$`)

// mendTokenizer makes the model again with the right label, if it needs that.
func (in *installer) mendTokenizer(ctx context.Context, s source, model string, d details) error {
	from := weightsLine.FindStringSubmatch(d.Modelfile)
	if s.isGGUF() || from == nil || !splitsLikeSmolLM(filepath.Join(s.dir, "tokenizer.json")) {
		return nil
	}
	weights, err := os.Open(from[1])
	if err != nil {
		return err
	}
	defer weights.Close()
	header, err := ggufHeader(weights)
	if err != nil {
		return fmt.Errorf("cannot read the converted model: %w", err)
	}
	mended := bytes.Replace(header, splitLabel("default"), splitLabel("smollm"), 1)
	if bytes.Equal(mended, header) {
		return nil
	}
	content := func() io.Reader {
		tensors := io.NewSectionReader(weights, int64(len(padded(header))), fileSize(from[1]))
		return io.MultiReader(bytes.NewReader(padded(mended)), tensors)
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, content()); err != nil {
		return err
	}
	digest := fmt.Sprintf("sha256:%x", sum.Sum(nil))
	if err := in.ollama.upload(ctx, digest, content()); err != nil {
		return err
	}
	return in.ollama.create(ctx, recipe{Model: model, Files: map[string]string{"model.gguf": digest}}, func(reply) {})
}

func splitsLikeSmolLM(tokenizerPath string) bool {
	var tokenizer struct {
		Pre struct {
			Steps []struct{ Type string } `json:"pretokenizers"`
		} `json:"pre_tokenizer"`
	}
	data, _ := os.ReadFile(tokenizerPath)
	_ = json.Unmarshal(data, &tokenizer)
	steps := tokenizer.Pre.Steps
	return len(steps) == 2 && steps[0].Type == "Digits" && steps[1].Type == "ByteLevel"
}

// From the GGUF format: two types of value, and the alignment that Ollama writes.
const (
	ggufString    = 8
	ggufArray     = 9
	ggufAlignment = 32
)

// ggufWidth is the size of each type of number.
var ggufWidth = map[uint64]uint64{0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}

// splitLabel is the header's entry that names a way of splitting text.
func splitLabel(name string) []byte {
	entry := binary.LittleEndian.AppendUint32([]byte("tokenizer.ggml.pre"), ggufString)
	return append(binary.LittleEndian.AppendUint64(entry, uint64(len(name))), name...)
}

func padded(header []byte) []byte {
	return append(bytes.Clone(header), make([]byte, -len(header)&(ggufAlignment-1))...)
}

// ggufHeader reads all that comes before the padding and the tensors' data.
func ggufHeader(file io.Reader) ([]byte, error) {
	r := &ggufReader{in: bufio.NewReader(file)}
	if r.take(8); !bytes.HasPrefix(r.read.Bytes(), []byte("GGUF")) {
		return nil, errors.New("not a GGUF file")
	}
	tensors, entries := r.number(8), r.number(8)
	for ; entries > 0 && r.err == nil; entries-- {
		r.value(ggufString)
		r.value(r.number(4))
	}
	for ; tensors > 0 && r.err == nil; tensors-- {
		r.value(ggufString)
		r.take(8*r.number(4) + 4 + 8) // shape, type, offset
	}
	return r.read.Bytes(), r.err
}

// ggufReader keeps what it reads, and stops at the first error.
type ggufReader struct {
	in   io.Reader
	read bytes.Buffer
	err  error
}

func (r *ggufReader) take(n uint64) {
	if r.err == nil {
		_, r.err = io.CopyN(&r.read, r.in, int64(n))
	}
}

func (r *ggufReader) number(width uint64) uint64 {
	var digits [8]byte
	start := r.read.Len()
	r.take(width)
	copy(digits[:], r.read.Bytes()[start:])
	return binary.LittleEndian.Uint64(digits[:])
}

func (r *ggufReader) value(kind uint64) {
	switch kind {
	case ggufString:
		r.take(r.number(8))
	case ggufArray:
		for kind, n := r.number(4), r.number(8); n > 0 && r.err == nil; n-- {
			r.value(kind)
		}
	default:
		r.take(ggufWidth[kind])
	}
}
