package numpy

import (
	"fmt"
	"hash/crc32"
	"math"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// zeros are never changed.
var zeros [1 << 20]byte

// member is an array in an archive that is being written. Its place is known beforehand, so all can grow at once.
type member struct {
	name   string
	header []byte
	// size is the bytes of the values, which start at the file's byte at. So many are done, with that checksum.
	size, at, done int64
	checksum       uint32
}

func newMember(name string, t record.Type, shape []int) (*member, error) {
	header, err := encodeHeader(t, shape)
	m := &member{name: name, header: header, size: int64(t.Size()), checksum: crc32.ChecksumIEEE(header)}
	for _, length := range shape {
		m.size *= int64(length)
	}
	if err != nil {
		return nil, inArray(name, err)
	}
	return m, nil
}

// append writes the next values.
func (m *member) append(f *output.File, values []byte) error {
	at := m.at + m.done
	if m.done += int64(len(values)); m.done > m.size {
		return output.ErrChanged
	}
	return parallel.Both(func() error { return f.Put(values, at) }, func() error { return m.sum(f, values) })
}

// skipZeros completes a member with zeros, which a file holds without their being written.
func (m *member) skipZeros(f *output.File) (err error) {
	for ; m.done < m.size && err == nil; m.done = min(m.size, m.done+int64(len(zeros))) {
		err = m.sum(f, zeros[:min(m.size-m.done, int64(len(zeros)))])
	}
	return err
}

func (m *member) sum(f *output.File, values []byte) error {
	for at := 0; at < len(values) && f.Context().Err() == nil; at += len(zeros) {
		m.checksum = crc32.Update(m.checksum, crc32.IEEETable, values[at:min(len(values), at+len(zeros))])
	}
	return f.Context().Err()
}

// WriteArchive writes a .npz without compression, as numpy.savez does.
func WriteArchive(f *output.File, arrays []geom.NamedArray) error {
	for _, a := range arrays {
		if err := a.Validate(); err != nil {
			return inArray(a.Name, err)
		}
	}
	return writeArrays(f, arrays)
}

// WriteStream is WriteArchive for arrays that come in stretches.
func WriteStream(f *output.File, stream record.ArrayStream) error {
	members, err := placeMembers(stream.Arrays)
	if err != nil {
		return err
	}
	if err := stream.Fill(f.Context(), func(values ...any) error {
		return parallel.Try(f.Context(), len(members), 1, func(i, _, _ int) error { return members[i].append(f, record.Bytes(values[i])) })
	}); err != nil {
		return err
	}
	return closeArchive(f, members)
}

// writeArrays takes an array without values for one of zeros.
func writeArrays(f *output.File, arrays []geom.NamedArray) error {
	members, err := placeMembers(arrays)
	if err == nil {
		err = appendArrays(f, members, arrays)
	}
	for _, m := range members {
		if err == nil {
			err = m.skipZeros(f)
		}
	}
	if err != nil {
		return err
	}
	return closeArchive(f, members)
}

// placeMembers returns a member for each array's name, type and shape.
func placeMembers(arrays []geom.NamedArray) (members []*member, err error) {
	named := map[string]bool{}
	for _, a := range arrays {
		if a.Name == "" || named[a.Name] || strings.ContainsAny(a.Name, "/\\\x00") {
			return nil, fmt.Errorf("an array is named %q; each needs a name of its own, without slashes", a.Name)
		}
		m, err := newMember(a.Name, record.ElementType(a.Data), a.Shape)
		if err != nil {
			return nil, err
		}
		members, named[a.Name] = append(members, m), true
	}
	return members, (&framing{}).write(members)
}

// appendArrays gives each member the values of its array, on all cores.
func appendArrays(f *output.File, members []*member, arrays []geom.NamedArray) error {
	return parallel.Try(f.Context(), len(members), 1, func(i, _, _ int) error { return members[i].append(f, record.Bytes(arrays[i].Data)) })
}

// closeArchive writes all that stands around the members' values.
func closeArchive(f *output.File, members []*member) error {
	for _, m := range members {
		if m.done != m.size {
			return output.ErrChanged
		}
	}
	return (&framing{file: f}).write(members)
}

// framing receives an archive from package zip, which writes only in order, and passes over the values in it.
// Without a file it writes nothing, and only finds their places.
type framing struct {
	file     *output.File
	at       int64
	inValues bool
}

func (w *framing) Write(data []byte) (int, error) {
	if w.file != nil && !w.inValues {
		if err := w.file.Put(data, w.at); err != nil {
			return 0, err
		}
	}
	w.at += int64(len(data))
	return len(data), nil
}

func (w *framing) write(members []*member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		content, err := archive.CreateRaw(m.entry())
		if err == nil {
			_, err = content.Write(m.header)
		}
		if err == nil {
			err = archive.Flush()
		}
		m.at, w.inValues = w.at, true
		for left := m.size; left > 0 && err == nil; left -= int64(len(zeros)) {
			_, err = content.Write(zeros[:min(left, int64(len(zeros)))])
		}
		if err == nil {
			err = archive.Flush()
		}
		if w.inValues = false; err != nil {
			return err
		}
	}
	return archive.Close()
}

func (m *member) entry() *zip.FileHeader {
	// The earliest date, 1 January 1980, stands in for the time, so that outputs repeat exactly.
	const version, earliestDate, sizesFollow, nameIsUTF8 = 20, 1<<5 | 1, 1 << 3, 1 << 11
	size := uint64(len(m.header)) + uint64(m.size)
	entry := &zip.FileHeader{
		Name: m.name + ".npy", Method: zip.Store, CreatorVersion: version, ReaderVersion: version, Flags: nameIsUTF8,
		CRC32: m.checksum, CompressedSize64: size, UncompressedSize64: size,
		ModifiedDate: earliestDate, //nolint:staticcheck // CreateRaw ignores Modified
	}
	if size >= math.MaxUint32 { // The fields before the values are too small.
		entry.Flags |= sizesFollow
	}
	return entry
}
