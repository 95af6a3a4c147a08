package numpy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"github.com/voxcast/voxcast/format/internal/table"
)

const (
	// maxDeflateRatio is the most that deflate can expand.
	maxDeflateRatio = 1032
	maxArrays       = 4096
)

// IsArchive reports whether a file's first bytes are those of a zip archive, which a .npz is.
func IsArchive(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("PK\x05\x06"))
}

// Archive is named arrays, in a .npz or in memory.
type Archive struct {
	names   []string
	members map[string]func() (*array, error)
}

// NewArchive reads the index of a .npz.
func NewArchive(file *io.SectionReader) (*Archive, error) {
	directory, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("the archive's index is damaged, or %w", table.ErrTruncated)
	}
	z := &Archive{members: map[string]func() (*array, error){}}
	for _, member := range directory.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok && !z.has(name) {
			z.names, z.members[name] = append(z.names, name), func() (*array, error) { return openMember(member, file.Size()) }
		}
	}
	switch {
	case len(z.names) == 0:
		return nil, table.OfKind(table.ErrUnknownFormat, errors.New("this zip archive holds no NumPy arrays; if it holds a scan, unpack it first"))
	case len(z.names) > maxArrays:
		return nil, fmt.Errorf("the archive holds %d arrays, past the limit of %d", len(z.names), maxArrays)
	}
	return z, nil
}

func (z *Archive) has(name string) bool { return z.members[name] != nil }

func (z *Archive) array(name string) (*array, error) { return plain(z.anyArray(name)) }

// anyArray may have named fields.
func (z *Archive) anyArray(name string) (*array, error) { return z.members[name]() }

func openMember(member *zip.File, archiveSize int64) (*array, error) {
	ratio := uint64(maxDeflateRatio)
	if member.Method == zip.Store {
		ratio = 1
	}
	if member.CompressedSize64 > uint64(archiveSize) || member.UncompressedSize64 > ratio*member.CompressedSize64 {
		return nil, fmt.Errorf("the archive promises %d bytes, but %w", member.UncompressedSize64, table.ErrTruncated)
	}
	return openArray(func() (io.Reader, error) {
		// A member holds only memory, so a pass that is abandoned need not close it.
		r, err := member.Open()
		return memberReader{r}, err
	}, int64(member.UncompressedSize64))
}

// memberReader words the faults of an archive for its user.
type memberReader struct{ io.Reader }

func (m memberReader) Read(to []byte) (int, error) {
	n, err := m.Reader.Read(to)
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt || errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrFormat) {
		err = fmt.Errorf("the archive is damaged (%w); copy or save it again", err)
	}
	return n, err
}
