package las

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/table"
)

// header is the public header block, as far as all versions share it.
type header struct {
	Signature        [4]byte
	_                uint16
	Encoding         uint16
	_                [16]byte
	Major, Minor     uint8
	System, Software [32]byte
	_                [2]uint16 // The date.
	Size             uint16
	PointsAt         uint32
	Records          uint32
	PointFormat      uint8
	PointBytes       uint16
	LegacyCount      uint32
	LegacyByReturn   [5]uint32
	Scale, Offset    [3]float64
	// Bounds are often wrong, so they are written but not read.
	Bounds [3]struct{ Max, Min float64 }
}

// The bits of the header's Encoding.
const (
	adjustedGPSTimeBit = 1 << 0
	wktBit             = 1 << 4
)

// extension is what LAS 1.4 adds to the header.
type extension struct {
	_                 uint64
	ExtendedRecordsAt uint64
	ExtendedRecords   uint32
	Count             uint64
	ByReturn          [15]uint64
}

type reader struct {
	header
	extension
	file       *io.SectionReader
	compressed bool
}

// compressedBits of the point format mark a LAZ file.
const compressedBits = 0xc0

func (r *reader) read(at int64, value any) error {
	return table.EndIsTruncation(binary.Read(io.NewSectionReader(r.file, at, r.file.Size()), binary.LittleEndian, value))
}

func (r *reader) readHeader() error {
	if err := r.read(0, &r.header); err != nil {
		return err
	}
	r.compressed, r.PointFormat = r.PointFormat&compressedBits != 0, r.PointFormat&^compressedBits
	shared := binary.Size(r.header)
	switch {
	case r.Major != 1 || r.Minor > 4:
		return fmt.Errorf("LAS %d.%d is not supported; save it as LAS 1.0 to 1.4", r.Major, r.Minor)
	case int(r.PointFormat) >= len(pointFormats):
		return fmt.Errorf("point format %d is not one of LAS's 0 to 10", r.PointFormat)
	case int(r.Size) < shared || r.PointsAt < uint32(r.Size):
		return fmt.Errorf("a header of %d bytes with points at byte %d is impossible; the file is damaged", r.Size, r.PointsAt)
	}
	for axis, scale := range r.Scale {
		if sum := scale + r.Offset[axis]; scale == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
			return fmt.Errorf("%c has scale %g and offset %g; the file is damaged", "xyz"[axis], scale, r.Offset[axis])
		}
	}
	if r.Minor == 4 && int(r.Size) >= shared+binary.Size(r.extension) {
		if err := r.read(int64(shared), &r.extension); err != nil {
			return err
		}
	}
	if r.Count == 0 {
		r.Count = uint64(r.LegacyCount)
	}
	return nil
}

// plainPoints returns the point records of a file that is not compressed.
func (r *reader) plainPoints() (*io.SectionReader, error) {
	end := r.file.Size()
	if r.ExtendedRecords > 0 && r.ExtendedRecordsAt >= uint64(r.PointsAt) {
		end = int64(min(r.ExtendedRecordsAt, uint64(end)))
	}
	room := end - int64(r.PointsAt)
	if r.Count == 0 && room >= int64(r.PointBytes) {
		return nil, errors.New("the header counts no points, but data follows it; repair it with `lasinfo -repair` or export it again")
	}
	return io.NewSectionReader(r.file, int64(r.PointsAt), room), table.CheckRoom(r.Count, "points", int(r.PointBytes), room)
}
