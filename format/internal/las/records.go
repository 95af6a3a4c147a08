package las

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/voxcast/voxcast/format/internal/table"
)

// recordKey names the kind of a variable-length record.
type recordKey struct {
	user string
	id   uint16
}

type recordStart struct {
	_    uint16
	User [16]byte
	ID   uint16
}

const descriptionBytes = 32

// readRecords finds the contents of the variable-length records before and after the points.
func (r *reader) readRecords() (map[recordKey]*io.SectionReader, error) {
	found := map[recordKey]*io.SectionReader{}
	// Writers miscount the records before the points, so one that does not fit only ends the list.
	if _, err := findRecords[uint16](r, found, uint64(r.Size), uint64(r.PointsAt), r.Records); err != nil {
		return nil, err
	}
	complete, err := findRecords[uint64](r, found, r.ExtendedRecordsAt, uint64(r.file.Size()), r.ExtendedRecords)
	if err == nil && !complete && r.ExtendedRecordsAt >= uint64(r.PointsAt) {
		err = fmt.Errorf("the header promises %d records after the points, but %w", r.ExtendedRecords, table.ErrTruncated)
	}
	return found, err
}

func findRecords[Length uint16 | uint64](r *reader, found map[recordKey]*io.SectionReader, at, end uint64, count uint32) (complete bool, err error) {
	var record struct {
		Start  recordStart
		Length Length
		_      [descriptionBytes]byte
	}
	size := uint64(binary.Size(record))
	for range count {
		if at > end || end-at < size {
			return false, nil
		}
		if err := r.read(int64(at), &record); err != nil {
			return false, err
		}
		at += size
		if uint64(record.Length) > end-at {
			return false, nil
		}
		key := recordKey{cString(record.Start.User[:]), record.Start.ID}
		found[key] = io.NewSectionReader(r.file, int64(at), int64(record.Length))
		at += uint64(record.Length)
	}
	return true, nil
}

func cString(padded []byte) string {
	name, _, _ := bytes.Cut(padded, []byte{0})
	return string(bytes.TrimSpace(name))
}
