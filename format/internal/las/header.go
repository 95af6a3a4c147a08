package las

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/table"
)

// header is the public header block, as far as all versions share it.
type header struct {
	Signature        [4]byte
	SourceID         uint16
	Encoding         uint16
	ProjectID        [16]byte
	Major, Minor     uint8
	System, Software [32]byte
	Day, Year        uint16
	Size             uint16
	PointsAt         uint32
	Records          uint32
	PointFormat      uint8
	PointBytes       uint16
	LegacyCount      uint32
	LegacyByReturn   [5]uint32
	Scale, Offset    [3]float64
	// Bounds are often wrong, so they only warn of damage and, while no point speaks against them, let a tile be passed over.
	Bounds [3]struct{ Max, Min float64 }
}

// The bits of the header's Encoding.
const (
	adjustedGPSTimeBit   = 1 << 0
	internalWaveformsBit = 1 << 1
	externalWaveformsBit = 1 << 2
	syntheticReturnsBit  = 1 << 3
	wktBit               = 1 << 4
	timeOffsetBit        = 1 << 6
)

// extension is what LAS 1.4 adds to the header. LAS 1.3 has only the first field.
type extension struct {
	WaveformsAt       uint64
	ExtendedRecordsAt uint64
	ExtendedRecords   uint32
	Count             uint64
	ByReturn          [15]uint64
}

// timeExtension is what LAS 1.5 adds.
type timeExtension struct {
	MaxTime, MinTime float64
	TimeOffset       uint16
}

type reader struct {
	header
	extension
	timeExtension
	file       *io.SectionReader
	compressed bool
}

// compressedBits of the point format mark a LAZ file. Today only compressedBit is set.
const compressedBits, compressedBit = 0xc0, 0x80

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
	case r.Major != 1 || r.Minor > 5:
		return fmt.Errorf("LAS %d.%d is not supported; save it as LAS 1.0 to 1.5", r.Major, r.Minor)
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
	for _, added := range []struct {
		minor uint8
		at    int
		value any
	}{{3, shared, &r.WaveformsAt}, {4, shared, &r.extension}, {5, shared + binary.Size(r.extension), &r.timeExtension}} {
		if r.Minor >= added.minor && int(r.Size) >= added.at+binary.Size(added.value) {
			if err := r.read(int64(added.at), added.value); err != nil {
				return err
			}
		}
	}
	if r.Count == 0 {
		r.Count = uint64(r.LegacyCount)
	}
	return nil
}
