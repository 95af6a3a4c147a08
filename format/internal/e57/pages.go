package e57

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
)

// A file is a sequence of pages, each ending in a checksum. Physical offsets count the checksums; logical ones do not.
const (
	pageBytes    = 1024
	payloadBytes = pageBytes - crc32.Size
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func logical(physical uint64) int64 {
	return int64(min(physical/pageBytes, 1<<50)*payloadBytes + physical%pageBytes)
}

// pages reads a file's logical bytes, and keeps the pages that it read last.
type pages struct {
	file  *io.SectionReader
	start int64
	held  []byte
}

// read returns count bytes from a logical offset. They are valid until the next call.
func (p *pages) read(offset int64, count int) ([]byte, error) {
	if offset < p.start || offset+int64(count) > p.start+int64(len(p.held)) {
		if err := p.load(offset/payloadBytes, (offset+int64(count)+payloadBytes-1)/payloadBytes); err != nil {
			p.held = nil
			return nil, err
		}
	}
	return p.held[offset-p.start:][:count], nil
}

func (p *pages) load(first, end int64) error {
	if end > p.file.Size()/pageBytes {
		return table.ErrTruncated
	}
	count := int(end - first)
	stored := slices.Grow(p.held[:0], count*pageBytes)[:count*pageBytes]
	if _, err := io.ReadFull(io.NewSectionReader(p.file, first*pageBytes, int64(len(stored))), stored); err != nil {
		return table.EndIsTruncation(err)
	}
	for i := range count {
		page := stored[i*pageBytes:][:pageBytes]
		if crc32.Checksum(page[:payloadBytes], castagnoli) != binary.BigEndian.Uint32(page[payloadBytes:]) {
			return damaged("the page at byte %d fails its checksum", (first+int64(i))*pageBytes)
		}
		copy(stored[i*payloadBytes:], page[:payloadBytes])
	}
	p.start, p.held = first*payloadBytes, stored[:count*payloadBytes]
	return nil
}

func damaged(cause string, args ...any) error {
	return fmt.Errorf("%s, so the file is damaged; copy or export it again", fmt.Sprintf(cause, args...))
}
