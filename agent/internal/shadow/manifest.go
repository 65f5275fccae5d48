package shadow

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"time"
)

// A file's times prove nothing until they are this old: some file systems count in seconds.
const settleTime = 2 * time.Second

// A manifest records what the mirror holds.
type manifest struct {
	Session  string
	AtRoot   bool // commands see the tree at the project's own path
	NoLayers bool // the kernel refused a layer
	Layered  bool // the tree was built with layers
	Entries  entries
	Layers   map[string]layer
	GitIndex string // what the tree's git index was made from
}

// An entry describes one path of the tree.
type entry struct {
	Kind    kind
	Source  stamp // of the project's file when it was copied; zero to look again
	Copy    stamp
	Altered bool              // a command changed this ignored file
	Sum     [sha256.Size]byte // of a tracked or staged file
	Base    span              // where a tracked text is kept
}

type kind uint8

const (
	tracked  kind = iota // restored before each command, and changes are reported
	ignored              // a command's change lasts until the project's file changes
	leftover             // made by a command, and lasts for the session
)

type span struct {
	Kept         bool
	Offset, Size int64
}

// A stamp changes whenever its file does.
type stamp struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
}

// These stand for a source's change time where it has none to trust, so that the next sync looks again.
const (
	unsettled = -1
	staged    = -2
)

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{Mode: fs.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// special is true of sockets, pipes and devices.
func (s stamp) special() bool { return s.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

func (s stamp) settledAt(t time.Time) bool {
	return max(s.Modified, s.Changed) < t.Add(-settleTime).UnixNano()
}

// entries are stored as fixed records, since gob's reflection would cost a third of each command's overhead.
type entries map[string]entry

const (
	recordNumbers = 13 // the name's length, then the fields
	recordSize    = recordNumbers*8 + sha256.Size
)

func (all entries) GobEncode() ([]byte, error) {
	raw := make([]byte, 0, len(all)*(recordSize+64))
	for name, e := range all {
		for _, n := range [recordNumbers]int64{
			int64(len(name)), int64(e.Kind), bit(e.Altered) | bit(e.Base.Kept)<<1, e.Base.Offset, e.Base.Size,
			int64(e.Source.Mode), e.Source.Size, e.Source.Modified, e.Source.Changed,
			int64(e.Copy.Mode), e.Copy.Size, e.Copy.Modified, e.Copy.Changed,
		} {
			raw = binary.LittleEndian.AppendUint64(raw, uint64(n))
		}
		raw = append(append(raw, e.Sum[:]...), name...)
	}
	return raw, nil
}

func (all *entries) GobDecode(raw []byte) error {
	*all = make(entries, len(raw)/(recordSize+16))
	for len(raw) > 0 {
		if len(raw) < recordSize || binary.LittleEndian.Uint64(raw) > uint64(len(raw)-recordSize) {
			return errors.New("the manifest is damaged")
		}
		var n [recordNumbers]int64
		for i := range n {
			n[i] = int64(binary.LittleEndian.Uint64(raw[i*8:]))
		}
		(*all)[string(raw[recordSize:][:n[0]])] = entry{
			Kind: kind(n[1]), Altered: n[2]&1 != 0, Base: span{n[2]&2 != 0, n[3], n[4]},
			Source: stamp{fs.FileMode(n[5]), n[6], n[7], n[8]}, Copy: stamp{fs.FileMode(n[9]), n[10], n[11], n[12]},
			Sum: [sha256.Size]byte(raw[recordNumbers*8:]),
		}
		raw = raw[recordSize+n[0]:]
	}
	return nil
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
