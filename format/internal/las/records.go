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

type storedRecord struct {
	recordKey
	description string
	content     *io.SectionReader
	extended    bool
}

// records are in the file's order.
type records []storedRecord

// of returns the contents of the records of a kind.
func (r records) of(key recordKey) (contents []*io.SectionReader) {
	for _, stored := range r {
		if stored.recordKey == key {
			contents = append(contents, stored.content)
		}
	}
	return contents
}

// recordHeader has a Length of 16 bits before the points, and of 64 after them.
type recordHeader[Length uint16 | uint64] struct {
	_           uint16
	User        [16]byte
	ID          uint16
	Length      Length
	Description [descriptionBytes]byte
}

const (
	descriptionBytes = 32
	// The sizes of a recordHeader before the points, and after them.
	recordHeaderBytes, extendedHeaderBytes = 54, 60
	// maxRecordBytes limits the records that say how to read the points.
	maxRecordBytes = 16 << 20
)

// last returns the contents of the last record of a kind, which supersedes the others, or nil.
func (r records) last(key recordKey) ([]byte, error) {
	all := r.of(key)
	return readJoined(all[max(0, len(all)-1):])
}

func readJoined(parts []*io.SectionReader) ([]byte, error) {
	var joined []byte
	for _, part := range parts {
		if int64(len(joined))+part.Size() > maxRecordBytes {
			return nil, fmt.Errorf("a variable-length record is past the limit of %d bytes; the file is damaged", maxRecordBytes)
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		joined = append(joined, content...)
	}
	return joined, nil
}

// readRecords finds the contents of the variable-length records before and after the points.
func (r *reader) readRecords() (records, error) {
	var found records
	// Writers miscount the records before the points, so one that does not fit only ends the list.
	if _, err := findRecords[uint16](r, &found, uint64(r.Size), uint64(r.PointsAt), r.Records); err != nil {
		return nil, err
	}
	complete, err := findRecords[uint64](r, &found, r.ExtendedRecordsAt, uint64(r.file.Size()), r.ExtendedRecords)
	if err == nil && !complete && r.ExtendedRecordsAt >= uint64(r.PointsAt) {
		err = fmt.Errorf("the header promises %d records after the points, but %w", r.ExtendedRecords, table.ErrTruncated)
	}
	if err == nil && r.WaveformsAt > uint64(r.PointsAt) && found.of(waveformsKey) == nil { // LAS 1.3 does not count this one.
		var waveforms records
		if _, err = findRecords[uint64](r, &waveforms, r.WaveformsAt, uint64(r.file.Size()), 1); len(waveforms) > 0 {
			waveforms[0].recordKey = waveformsKey
			found = append(found, waveforms...)
		}
	}
	return found, err
}

func findRecords[Length uint16 | uint64](r *reader, found *records, at, end uint64, count uint32) (complete bool, err error) {
	var record recordHeader[Length]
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
		key := recordKey{cString(record.User[:]), record.ID}
		_, extended := any(record.Length).(uint64)
		*found = append(*found, storedRecord{key, cString(record.Description[:]), io.NewSectionReader(r.file, int64(at), int64(record.Length)), extended})
		at += uint64(record.Length)
	}
	return true, nil
}

func cString(padded []byte) string {
	name, _, _ := bytes.Cut(padded, []byte{0})
	return string(bytes.TrimSpace(name))
}
