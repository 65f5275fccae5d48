package store

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A File is a path as it was last read.
type File struct {
	Path    string
	Stamp   Stamp
	Doc     DocID  // unless it is skipped
	Skipped string // the reason, if it is left out
}

// A Stamp changes whenever a file does. The zero value matches no file.
type Stamp struct{ Size, Modified, Changed int64 }

type manifest struct {
	Version    string
	Files      []File
	SealedDocs int
	Docs       []byte // encoded apart, since gob is slow on many small structs
	Sealed     []byte
}

// load reports false if the store holds something else than an index of this version, and then marks it as damaged.
func (s *Store) load() ([]File, bool) {
	if s.pack.file == nil {
		return nil, true
	}
	path := filepath.Join(s.dir, "manifest")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) { // Another process may be filling the pack.
		return nil, true
	}
	var m manifest
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.Checksum(data[:end], castagnoli) ||
		gob.NewDecoder(bytes.NewReader(data)).Decode(&m) != nil || m.Version != s.version {
		s.damaged.Store(true)
		return nil, false
	}
	s.docs, s.sealedDocs = make([]doc, len(m.Docs)/binary.Size(doc{})), m.SealedDocs
	_, docsErr := binary.Decode(m.Docs, binary.LittleEndian, s.docs)
	_, sealedErr := binary.Decode(m.Sealed, binary.LittleEndian, &s.sealed)
	for id, d := range s.docs {
		s.byKey[d.Key] = DocID(id)
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // Prune spares what is in use.
	return m.Files, docsErr == nil && sealedErr == nil
}

// Save records the files for the next Open. The store is only a cache, so a failure costs nothing but time.
func (s *Store) Save(files []File) {
	s.mu.Lock()
	if loose := len(s.docs) - s.sealedDocs; loose > 32+s.sealedDocs/20 && s.pack.lasting() {
		s.seal()
	}
	m := manifest{Version: s.version, Files: files, SealedDocs: s.sealedDocs}
	m.Docs, _ = binary.Append(nil, binary.LittleEndian, s.docs)
	m.Sealed, _ = binary.Append(nil, binary.LittleEndian, &s.sealed)
	s.mu.Unlock()
	var data bytes.Buffer
	if !s.Damaged() && s.pack.lasting() && gob.NewEncoder(&data).Encode(m) == nil {
		_ = replaceFile(filepath.Join(s.dir, "manifest"),
			binary.LittleEndian.AppendUint32(data.Bytes(), crc32.Checksum(data.Bytes(), castagnoli)))
	}
}

// seal moves the loose postings to the pack, so that the next Open need not gather them.
func (s *Store) seal() {
	for i, loose := range s.loose {
		if len(loose) > 0 {
			s.sealed[i], s.loose[i] = s.pack.write(slices.Concat(s.read(s.sealed[i]), loose)), nil
		}
	}
	s.sealedDocs = len(s.docs)
}

func replaceFile(path string, data []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// Wasteful reports whether most of the pack is contents that no file has any more. Open then compacts it.
func (s *Store) Wasteful(files []File) bool {
	live := int64(0)
	for _, f := range files {
		if f.Skipped == "" {
			d := s.doc(f.Doc)
			live += int64(d.Facts.Size) + 3*int64(d.Terms.Size)
		}
	}
	return len(files) > 0 && s.pack.size() > 2*live+8<<20
}

// compact copies the files' contents to a new pack. Processes that have the old one open keep it.
func (s *Store) compact(files []File) (*Store, []File) {
	s.remove()
	fresh := open(s.dir, s.version)
	for i, f := range files {
		if f.Skipped == "" {
			d := s.docs[f.Doc]
			files[i].Doc = fresh.add(d, s.read(d.Facts), s.read(d.Terms))
		}
	}
	fresh.damaged.Store(s.Damaged())
	s.pack.file.Close()
	fresh.Save(files)
	return fresh, files
}

// Prune deletes the stores in a folder that were opened longest ago, but never keep, until the rest fit a size.
func Prune(folder, keep string, size int64) {
	type usage struct {
		dir  string
		size int64
		used time.Time
	}
	entries, _ := os.ReadDir(folder)
	var stores []usage
	for _, entry := range entries {
		u := usage{dir: filepath.Join(folder, entry.Name())}
		files, _ := os.ReadDir(u.dir)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				if u.size += info.Size(); info.ModTime().After(u.used) {
					u.used = info.ModTime()
				}
			}
		}
		stores = append(stores, u)
	}
	slices.SortFunc(stores, func(a, b usage) int { return b.used.Compare(a.used) })
	for _, u := range stores {
		if size -= u.size; size < 0 && u.dir != keep {
			os.RemoveAll(u.dir)
		}
	}
}
