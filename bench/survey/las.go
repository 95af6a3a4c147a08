package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// lasHeader is that of LAS 1.4. Version 1.2 ends after Bounds.
type lasHeader struct {
	Signature      [4]byte
	_              uint16
	Encoding       uint16
	_              [16]byte
	Major, Minor   uint8
	_              [68]byte
	HeaderBytes    uint16
	PointsAt       uint32
	_              uint32
	Format         uint8
	RecordBytes    uint16
	LegacyPoints   uint32
	LegacyByReturn [5]uint32
	Scale, Offset  [3]float64
	Bounds         [3]struct{ High, Low float64 }
	_              [20]byte
	Points         uint64
	ByReturn       [15]uint64
}

// lasForm is format 0, or 3 or 7, which add time and colour. Every point is return 1 of 1, and unclassified.
func lasForm(format uint8, recordBytes int) form {
	header := func(points int, low, high point) []byte {
		h := lasHeader{
			Signature: [4]byte([]byte("LASF")), Major: 1, Format: format, RecordBytes: uint16(recordBytes),
			Scale: [3]float64{scale, scale, scale}, Offset: offset,
		}
		if format < 6 {
			h.Minor, h.HeaderBytes, h.LegacyPoints, h.LegacyByReturn[0] = 2, 227, uint32(points), uint32(points)
		} else {
			const wktEncoding = 1 << 4 // which these formats require
			h.Minor, h.HeaderBytes, h.Points, h.ByReturn[0], h.Encoding = 4, 375, uint64(points), uint64(points), wktEncoding
		}
		h.PointsAt = uint32(h.HeaderBytes)
		for axis := range 3 {
			h.Bounds[axis].Low, h.Bounds[axis].High = low.position(axis), high.position(axis)
		}
		encoded, _ := binary.Append(nil, le, h) // its size is fixed
		return encoded[:h.HeaderBytes]
	}
	return form{recordBytes, header, func(record []byte, p point, index int) {
		for axis, steps := range p.steps {
			le.PutUint32(record[4*axis:], uint32(steps))
		}
		le.PutUint16(record[12:], p.intensity)
		if record[14] = 1<<3 | 1; format >= 6 {
			record[14] = 1<<4 | 1
		}
		if format > 0 {
			le.PutUint64(record[recordBytes-14:], math.Float64bits(300_000+1e-5*float64(index)))
			color := hash(^uint64(index))
			le.PutUint32(record[recordBytes-6:], uint32(color))
			le.PutUint16(record[recordBytes-2:], uint16(color>>32))
		}
	}}
}

type lasFile struct {
	*os.File
	lasHeader
	points int
}

func openLAS(path string) (*lasFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, head := &lasFile{File: file}, make([]byte, binary.Size(lasHeader{}))
	if _, err = file.ReadAt(head, 0); errors.Is(err, io.EOF) {
		err = nil // the header of version 1.2 is shorter
	}
	_, _ = binary.Decode(head, le, &f.lasHeader) // head has its size
	if f.points = int(f.LegacyPoints); f.Minor >= 4 {
		f.points = int(f.Points)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

// withBoth lends two open files to use.
func withBoth(first, second string, use func(a, b *lasFile) error) error {
	a, err := openLAS(first)
	if err != nil {
		return err
	}
	b, err := openLAS(second)
	if err != nil {
		return errors.Join(err, a.Close())
	}
	return errors.Join(use(a, b), a.Close(), b.Close())
}

func (f *lasFile) records(from, to int) *io.SectionReader {
	size := int64(f.RecordBytes)
	return io.NewSectionReader(f, int64(f.PointsAt)+int64(from)*size, int64(to-from)*size)
}

// read rounds to the steps of our clouds, whatever the file's own. A voxel's mean stays in the voxel, since its points lie on steps.
func (f *lasFile) read(from, to int) ([]point, error) {
	records, points := make([]byte, (to-from)*int(f.RecordBytes)), make([]point, to-from)
	if _, err := io.ReadFull(f.records(from, to), records); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	for i := range points {
		r := records[i*int(f.RecordBytes):]
		for axis := range 3 {
			fromOffset := float64(int32(le.Uint32(r[4*axis:])))*f.Scale[axis] + (f.Offset[axis] - offset[axis])
			points[i].steps[axis] = int32(math.Round(fromOffset / scale))
		}
		points[i].intensity = le.Uint16(r[12:])
	}
	return points, nil
}
