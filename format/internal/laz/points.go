// Package laz compresses and decompresses the point records of a LAZ file.
package laz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/table"
)

var (
	errDamaged = errors.New("the compressed points are damaged or cut short; copy or export the file again")
	errCount   = errors.New("the header's count of points is not that of the compressed chunks; the file is damaged")
)

const (
	// mostPointsPerByte is more than the models allow, even if all points are the same.
	mostPointsPerByte = 2048
	// usualPointsPerByte is more than scans reach, which take a byte or more a point.
	usualPointsPerByte = 16
	// varyingChunks, as the size of chunks, says that the table lists each one's.
	varyingChunks = math.MaxUint32
)

// Header is what the LAS header says of the points.
type Header struct {
	File *io.SectionReader
	// PointsAt is where the compressed data starts in File.
	PointsAt int64
	Count    uint64
	// Format is from 0 to 10, and RecordBytes at least its size.
	Format, RecordBytes int
	// SkipAttributes allows any values in fields other than coordinates, colours and flags.
	SkipAttributes bool
}

// Points are the compressed records of one file.
type Points struct {
	Header
	scheme scheme
	items  []item
	chunks []chunk
	// unlisted says that the chunks' sizes are not known. All are then listed as one, and each is found where the last ended.
	unlisted bool
}

// Open reads the variable-length record that describes the compression, and the table of chunks.
func Open(header Header, record io.Reader) (*Points, error) {
	p := &Points{Header: header}
	if err := p.readScheme(record); err != nil {
		return nil, err
	}
	room := p.File.Size() - p.PointsAt
	if err := table.CheckRoom(p.Count, "points", 1, room*mostPointsPerByte); err != nil {
		return nil, err
	}
	var err error
	switch {
	case p.Count == 0 && room <= 8: // Writers leave out the table of an empty file.
	case p.scheme.Arrangement == oneStream:
		err = p.addChunk(chunk{p.PointsAt, room, int(p.Count)})
	default:
		err = p.readChunkTable()
	}
	if err == nil && p.Count > uint64(room)*usualPointsPerByte {
		// Callers allocate for the count, so one that is barely possible must be proved.
		_, err = io.Copy(io.Discard, p.Records())
	}
	return p, err
}

// PlainRecords returns the places in the file of about so many records that are stored as they are: chunks' first ones.
func (p *Points) PlainRecords(most int) (places []int64) {
	for i, c := range p.chunks {
		if i%max(1, len(p.chunks)/most) == 0 || i == len(p.chunks)-1 {
			places = append(places, c.at)
		}
	}
	return places
}

// Starts returns the first rows of up to so many chunks, which are evenly spread.
func (p *Points) Starts(most int) (rows []int) {
	first, wanted := 0, min(most, len(p.chunks))
	for i, c := range p.chunks {
		if len(rows) < wanted && i == len(rows)*len(p.chunks)/wanted {
			rows = append(rows, first)
		}
		first += c.points
	}
	return rows
}

// IsChunk reports whether the chunk of that number, among those with points, lies at a place and has so many.
func (p *Points) IsChunk(number int, at int64, points int) bool {
	return number < len(p.chunks) && p.chunks[number].at == at && p.chunks[number].points == points
}

func (p *Points) addChunk(c chunk) error {
	// Some writers end with a chunk of no points, which may still list its layers and end their streams.
	if c.points == 0 && c.bytes < int64(p.RecordBytes) {
		return nil
	}
	if c.points == 0 && p.layered() && c.bytes <= int64(4+8*countLayers(p.items)) {
		return nil
	}
	if c.points == 0 || int64(c.points) > c.bytes*mostPointsPerByte {
		return errCount
	}
	p.chunks = append(p.chunks, c)
	return nil
}

func (p *Points) read(at int64, value any) error {
	return table.EndIsTruncation(binary.Read(io.NewSectionReader(p.File, at, p.File.Size()), le, value))
}

type tableStart struct{ Version, Chunks uint32 }

func (p *Points) findChunkTable() (at int64, err error) {
	err = p.read(p.PointsAt, &at)
	if err == nil && at == -1 { // The writer could not seek, so it put the place last.
		err = p.read(p.File.Size()-8, &at)
		p.unlisted = at == -1 && p.scheme.ChunkPoints != varyingChunks // Nor could it tell where it was.
	}
	if err == nil && !p.unlisted && (at < p.PointsAt+8 || at > p.File.Size()-8) {
		err = fmt.Errorf("the table of compressed chunks is missing: %w", table.ErrTruncated)
	}
	return at, err
}

func (p *Points) readChunkTable() error {
	tableAt, err := p.findChunkTable()
	if err != nil {
		return err
	}
	at, left := p.PointsAt+8, int(p.Count)
	if p.unlisted {
		return p.addChunk(chunk{at, p.File.Size() - 8 - at, left})
	}
	var start tableStart
	if err := p.read(tableAt, &start); err != nil {
		return err
	}
	if start.Version != 0 || int64(start.Chunks) > tableAt-at+1 {
		return errDamaged
	}
	d := newDecoder(io.NewSectionReader(p.File, tableAt+8, p.File.Size()-tableAt-8))
	var sizes corrector
	var points, bytes uint32
	for range start.Chunks {
		if p.scheme.ChunkPoints == varyingChunks {
			points += uint32(d.correction(&sizes, 32, 0))
		} else {
			points = uint32(min(int(p.scheme.ChunkPoints), left))
		}
		bytes += uint32(d.correction(&sizes, 32, 1))
		if d.check() != nil || int64(bytes) > tableAt-at {
			return errDamaged
		}
		if err := p.addChunk(chunk{at, int64(bytes), int(points)}); err != nil {
			return err
		}
		at, left = at+int64(bytes), left-int(points)
	}
	if left != 0 {
		return errCount
	}
	return nil
}
