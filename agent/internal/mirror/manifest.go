package mirror

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io/fs"
	"time"
)

// A file's times prove nothing until they are this old: some file systems count in seconds. Tests shorten it.
var settleTime = 2 * time.Second

// A manifest records what the mirror holds.
type manifest struct {
	Session     string
	AtRoot      bool // commands see the tree at the project's own path
	NoLayers    bool // the kernel refused a layer
	Layered     bool // the tree was built with layers
	Layers      map[string]layer
	Rules       ruleVersion
	GitIndexes  map[string]string // what each of the tree's git indexes was made from
	UnreadSince time.Time         // from when on background processes may have written; zero if the entries have all that they did

	entries map[string]entry // stored apart
}

// An entry describes one path of the tree. In this order it takes 128 bytes, the most that a map holds in place.
type entry struct {
	Kind    kind
	Altered bool              // a command changed this ignored file
	Sum     [sha256.Size]byte // of a tracked or staged file
	Source  stamp             // of the project's file when it was copied; zero to look again
	Copy    stamp
	Base    span // where a tracked text is kept
}

// A kind says what becomes of a command's changes to a path.
type kind uint8

const (
	tracked  kind = iota // restored before each command, and changes are reported
	ignored              // a command's change lasts until the project's file changes
	leftover             // made by a command, and lasts for the session
	stray                // made by a background process where no rule ignores it, and lasts as long as the Background
)

// A span is a place in the file of bases.
type span struct {
	Kept         bool
	Offset, Size int64
}

// A stamp changes whenever its file does.
type stamp struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
}

// These values of stamp.Changed match no file, so that the next sync reads the source again.
const (
	unsettled = -1 // the file was too new for its times to be trusted
	staged    = -2 // the text came from Command.Overlay
)

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{Mode: fs.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// special reports whether the file is a socket, a pipe or a device.
func (s stamp) special() bool { return s.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

func (s stamp) settledAt(t time.Time) bool {
	return max(s.Modified, s.Changed) < t.Add(-settleTime).UnixNano()
}

// trusted returns the stamp to remember. If the file is too new for its times to be trusted, that matches no file.
func (s stamp) trusted(now time.Time) stamp {
	if !s.settledAt(now) {
		s.Changed = unsettled
	}
	return s
}

// A manifest is stored as a gob, a record for each entry, and a checksum. Gob is too slow for the entries.
const (
	recordNumbers = 13 // the name's length, then the fields
	recordSize    = recordNumbers*8 + sha256.Size
)

var errDamaged = errors.New("the manifest is damaged")

func (m *manifest) encode() ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, len(m.entries)*(recordSize+64)))
	err := gob.NewEncoder(buffer).Encode(m)
	raw := buffer.Bytes()
	for name, e := range m.entries {
		for _, n := range [recordNumbers]int64{
			int64(len(name)), int64(e.Kind), bit(e.Altered) | bit(e.Base.Kept)<<1, e.Base.Offset, e.Base.Size,
			int64(e.Source.Mode), e.Source.Size, e.Source.Modified, e.Source.Changed,
			int64(e.Copy.Mode), e.Copy.Size, e.Copy.Modified, e.Copy.Changed,
		} {
			raw = binary.LittleEndian.AppendUint64(raw, uint64(n))
		}
		raw = append(append(raw, e.Sum[:]...), name...)
	}
	return binary.LittleEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)), err
}

func decodeManifest(raw []byte) (m manifest, err error) {
	end := len(raw) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(raw[end:]) != crc32.ChecksumIEEE(raw[:end]) {
		return m, errDamaged
	}
	buffer := bytes.NewBuffer(raw[:end])
	m.Layers, m.entries = map[string]layer{}, make(map[string]entry, end/(recordSize+16))
	if err := gob.NewDecoder(buffer).Decode(&m); err != nil {
		return m, err
	}
	for raw = buffer.Bytes(); len(raw) > 0; {
		if len(raw) < recordSize || binary.LittleEndian.Uint64(raw) > uint64(len(raw)-recordSize) {
			return m, errDamaged
		}
		var n [recordNumbers]int64
		for i := range n {
			n[i] = int64(binary.LittleEndian.Uint64(raw[i*8:]))
		}
		m.entries[string(raw[recordSize:][:n[0]])] = entry{
			Kind: kind(n[1]), Altered: n[2]&1 != 0, Base: span{n[2]&2 != 0, n[3], n[4]},
			Source: stamp{fs.FileMode(n[5]), n[6], n[7], n[8]}, Copy: stamp{fs.FileMode(n[9]), n[10], n[11], n[12]},
			Sum: [sha256.Size]byte(raw[recordNumbers*8:]),
		}
		raw = raw[recordSize+n[0]:]
	}
	return m, nil
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
