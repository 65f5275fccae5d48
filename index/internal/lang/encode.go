package lang

import (
	"encoding/binary"
	"unsafe"
)

// Encode lays facts out as they are in memory, so that Decode copies nothing.
// The bytes suit only this build on this machine.
func (f *Facts) Encode() []byte {
	parts := [][]byte{bytesOf(f.Decls), bytesOf(f.Exprs), bytesOf(f.Chunks), []byte(f.Texts)}
	data := make([]byte, 0, 16+len(parts[0])+len(parts[1])+len(parts[2])+len(parts[3]))
	for _, n := range []int{int(f.Package), len(f.Decls), len(f.Exprs), len(f.Chunks)} {
		data = binary.NativeEndian.AppendUint32(data, uint32(n))
	}
	for _, part := range parts {
		data = append(data, part...)
	}
	return data
}

// Decode takes intact bytes from Encode, and keeps them.
func Decode(data []byte) *Facts {
	header, rest := cut[int32](data, 4)
	f := &Facts{Package: header[0]}
	f.Decls, rest = cut[Decl](rest, header[1])
	f.Exprs, rest = cut[Expr](rest, header[2])
	f.Chunks, rest = cut[Chunk](rest, header[3])
	f.Texts = unsafe.String(unsafe.SliceData(rest), len(rest))
	return f
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
}

func cut[T any](data []byte, count int32) (items []T, rest []byte) {
	if count == 0 {
		return nil, data
	}
	rest = data[int(count)*int(unsafe.Sizeof(*new(T))):]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), count), rest
}
