package store

import (
	"encoding/binary"
	"iter"
)

// A Term is the hash of a word or name, by which documents are found.
type Term uint32

// NewTerm hashes text within a space, one for each sort of term. It is FNV-1a.
func NewTerm[T string | []byte](space byte, text T) Term {
	const prime = 16777619
	hash := (2166136261 ^ uint32(space)) * prime
	for i := range len(text) {
		hash = (hash ^ uint32(text[i])) * prime
	}
	return Term(hash)
}

// Terms are one document's terms, each with a payload that belongs to its reader.
type Terms []byte

// Add appends a term that is not yet there.
func (t *Terms) Add(term Term, payload []byte) {
	*t = append(binary.AppendUvarint(binary.LittleEndian.AppendUint32(*t, uint32(term)), uint64(len(payload))), payload...)
}

// next splits off the first term.
func (t Terms) next() (term Term, payload []byte, rest Terms) {
	size, n := uint64(t[4]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(t[4:])
	}
	end := 4 + n + int(size)
	return Term(binary.LittleEndian.Uint32(t)), t[4+n : end], t[end:]
}

// Find gives the payload of a term.
func (t Terms) Find(wanted Term) (payload []byte, found bool) {
	for len(t) > 0 {
		var term Term
		if term, payload, t = t.next(); term == wanted {
			return payload, true
		}
	}
	return nil, false
}

const bucketCount = 4096

// A bucket holds the postings of the terms that hash to it, in no order: each is a document's number, then one of its
// Terms. Adding a document only appends, and a lookup reads one 4096th of the index.
type bucket []byte

func bucketOf(term Term) int { return int(term>>16^term) % bucketCount }

func (b bucket) postings(wanted Term) iter.Seq2[DocID, []byte] {
	return func(yield func(DocID, []byte) bool) {
		for len(b) > 0 {
			doc, n := binary.Uvarint(b)
			term, payload, rest := Terms(b[n:]).next()
			if b = bucket(rest); term == wanted && !yield(DocID(doc), payload) {
				return
			}
		}
	}
}
