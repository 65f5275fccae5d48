package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
)

// A Sum is that of a chunk's text.
type Sum = [8]byte

// Vectors are one model's embeddings, by the text that was embedded. They are kept in a file that only grows, in
// records of a length, a key, the components and a checksum. Vectors is safe for concurrent use.
type Vectors struct {
	path  string
	mu    sync.Mutex
	byKey map[Sum][]int8
}

// OpenVectors reads a model's vectors from a store's folder, up to the first damaged one.
func OpenVectors(dir, model string) *Vectors {
	v := &Vectors{path: filepath.Join(dir, fmt.Sprintf("vectors-%x", KeyOf(model, ""))), byKey: map[Sum][]int8{}}
	data, _ := os.ReadFile(v.path)
	for rest := data; len(rest) > 0; {
		end := 2 + len(Sum{})
		if len(rest) > end {
			end += int(binary.LittleEndian.Uint16(rest))
		}
		if len(rest) < end+crc32.Size || binary.LittleEndian.Uint32(rest[end:]) != crc32.Checksum(rest[:end], castagnoli) {
			_ = os.Truncate(v.path, int64(len(data)-len(rest))) // or what is added after the damage would be lost too
			break
		}
		vector := make([]int8, end-2-len(Sum{}))
		_, _ = binary.Decode(rest[2+len(Sum{}):end], binary.LittleEndian, vector) // The sizes agree.
		v.byKey[Sum(rest[2:])], rest = vector, rest[end+crc32.Size:]
	}
	return v
}

// Get gives a vector, or nil.
func (v *Vectors) Get(key Sum) []int8 {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.byKey[key]
}

// Put keeps a vector, on disk if it can.
func (v *Vectors) Put(key Sum, vector []int8) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.byKey[key] = vector
	record, _ := binary.Append(append(binary.LittleEndian.AppendUint16(nil, uint16(len(vector))), key[:]...), binary.LittleEndian, vector)
	if file, err := os.OpenFile(v.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer file.Close()
		_, _ = file.Write(binary.LittleEndian.AppendUint32(record, crc32.Checksum(record, castagnoli)))
	}
}
