package e57

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
)

const (
	indexPacket = iota
	dataPacket
	emptyPacket

	packetHeaderBytes = 4
	// slack lets a value be fetched as a whole word and one more byte, wherever it starts.
	slack = 9
)

// stream is one field's bits, which run on from each data packet of a scan to the next. A writer may put any amount of
// each field in a packet, so every stream walks the packets by itself and never holds more than its share of one.
type stream struct {
	pages
	next, end     int64
	index, fields int
	width         int

	buffer    []byte
	bit, bits int // the next and the last bit of buffer
}

// unpack fills values with the next stored numbers, which are packed from the lowest bit up.
func (s *stream) unpack(values []uint64) error {
	if s.width == 0 {
		clear(values)
		return nil
	}
	mask := ^uint64(0) >> (64 - s.width)
	for i := range values {
		for s.bit+s.width > s.bits {
			if err := s.takePacket(); err != nil {
				return err
			}
		}
		from, shift := s.buffer[s.bit>>3:], uint(s.bit&7)
		values[i] = (binary.LittleEndian.Uint64(from)>>shift | uint64(from[8])<<(64-shift)) & mask
		s.bit += s.width
	}
	return nil
}

func (s *stream) takePacket() error {
	if s.next+packetHeaderBytes > s.end {
		return fmt.Errorf("it holds fewer points than it promises: %w", table.ErrTruncated)
	}
	header, err := s.read(s.next, packetHeaderBytes)
	if err != nil {
		return err
	}
	start, length := s.next, int(binary.LittleEndian.Uint16(header[2:]))+1
	s.next += int64(length)
	switch kind := header[0]; {
	case length < packetHeaderBytes || s.next > s.end:
		return damaged("a packet of %d bytes does not fit its place", length)
	case kind == indexPacket || kind == emptyPacket:
		return nil
	case kind != dataPacket:
		return damaged("a packet has the unknown type %d", kind)
	}
	share, err := s.shareOf(start, length)
	if err != nil {
		return err
	}
	s.buffer = append(append(s.buffer[:0], s.buffer[s.bit>>3:s.bits>>3]...), share...)
	s.bit, s.bits = s.bit&7, 8*len(s.buffer)
	s.buffer = append(s.buffer, make([]byte, slack)...)
	return nil
}

// shareOf returns the stream's bytes in a data packet: a count of streams, the length of each, then their bytes.
func (s *stream) shareOf(packet int64, length int) ([]byte, error) {
	counts, err := s.read(packet+packetHeaderBytes, 2+2*s.fields)
	if err != nil {
		return nil, err
	}
	if count := int(binary.LittleEndian.Uint16(counts)); count != s.fields {
		return nil, damaged("a packet has %d fields where the scan has %d", count, s.fields)
	}
	var offset, size int
	used := packetHeaderBytes + len(counts)
	for i := range s.fields {
		bytes := int(binary.LittleEndian.Uint16(counts[2+2*i:]))
		if i == s.index {
			offset, size = used, bytes
		}
		used += bytes
	}
	if used > length {
		return nil, damaged("a packet of %d bytes claims to hold %d", length, used)
	}
	return s.read(packet+int64(offset), size)
}

// uncounted returns how many more points than its count a scan holds. It leaves a fault for a pass to report.
func (s *scan) uncounted(file *io.SectionReader) int {
	// A stream is padded to a word, and the packets' headers take less than a thousandth of a large scan.
	const paddingBits, headerShare = 64, 1000
	if s.records == 0 || 8*(s.end-s.packets)-s.records*int64(s.bits) < s.records*int64(s.bits)/headerShare {
		return 0
	}
	widest := slices.MaxFunc(s.position, func(a, b *field) int { return a.width - b.width })
	values := &stream{pages: pages{file: file}, next: s.packets, end: s.end, index: widest.index, fields: s.streams}
	spare := -s.records * int64(widest.width)
	for values.takePacket() == nil {
		spare, values.bit = spare+int64(values.bits-values.bit), values.bits
	}
	if spare < paddingBits || widest.width == 0 {
		return 0
	}
	return int(spare / int64(widest.width))
}
