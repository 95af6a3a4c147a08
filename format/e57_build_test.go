package format_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// e57Field is an element of a prototype, and its values as they are stored.
type e57Field struct {
	xml    string
	width  int
	stored []uint64
}

func e57Integers(name string, minimum, maximum int64, values ...int64) e57Field {
	f := e57Field{xml: fmt.Sprintf(`<%s type="Integer" minimum="%d" maximum="%d"/>`, name, minimum, maximum), width: bits.Len64(uint64(maximum - minimum))}
	for _, value := range values {
		f.stored = append(f.stored, uint64(value-minimum))
	}
	return f
}

func (f e57Field) scaled(scale, offset float64) e57Field {
	f.xml = strings.Replace(f.xml, `"Integer"`, fmt.Sprintf(`"ScaledInteger" scale="%g" offset="%g"`, scale, offset), 1)
	return f
}

func e57Singles(name string, values ...float64) e57Field {
	f := e57Field{xml: fmt.Sprintf(`<%s type="Float" precision="single"/>`, name), width: 32}
	for _, value := range values {
		f.stored = append(f.stored, uint64(math.Float32bits(float32(value))))
	}
	return f
}

func e57Doubles(name string, values ...float64) e57Field {
	f := e57Field{xml: fmt.Sprintf(`<%s type="Float"/>`, name), width: 64}
	for _, value := range values {
		f.stored = append(f.stored, math.Float64bits(value))
	}
	return f
}

func (f e57Field) bytes() []byte {
	packed := make([]byte, (len(f.stored)*f.width+7)/8)
	for bit := range len(f.stored) * f.width {
		packed[bit/8] |= byte(f.stored[bit/f.width]>>(bit%f.width)&1) << (bit % 8)
	}
	return packed
}

type e57Scan struct {
	xml    string
	fields []e57Field
	// share, if set, gives the most bytes of a field that go in one packet.
	share func(field int) int
}

// e57OnX is a scan of single-precision points on the x axis.
func e57OnX(xs []float64, more ...e57Field) e57Scan {
	zeros := make([]float64, len(xs))
	return e57Scan{fields: append([]e57Field{e57Singles("cartesianX", xs...), e57Singles("cartesianY", zeros...), e57Singles("cartesianZ", zeros...)}, more...)}
}

func (s e57Scan) with(xml string) e57Scan {
	s.xml += xml
	return s
}

// packets has an empty packet and an index packet after each data packet.
func (s e57Scan) packets() (packets []byte) {
	var streams [][]byte
	for _, f := range s.fields {
		streams = append(streams, f.bytes())
	}
	for slices.ContainsFunc(streams, func(stream []byte) bool { return len(stream) > 0 }) {
		lengths, data := pack(uint16(len(streams))), []byte{}
		for i, stream := range streams {
			share := 1000
			if s.share != nil {
				share = s.share(i)
			}
			share = min(share, len(stream))
			lengths, data, streams[i] = lengths+pack(uint16(share)), append(data, stream[:share]...), stream[share:]
		}
		body := lengths + string(data) + "\x00\x00\x00"[:-(len(lengths)+len(data))&3]
		packets = append(packets, pack([]byte{1, 0}, uint16(len(body)+3))+body+pack([]byte{2, 0, 3, 0}, []byte{0, 0, 15, 0}, [12]byte{})...)
	}
	return packets
}

func e57Physical(logical int) uint64 { return uint64(logical/1020*1024 + logical%1020) }

// e57Logical is a file without its checksums. Edits are pairs of old and new text for its XML.
func e57Logical(scans []e57Scan, edits ...string) string {
	const headerBytes = 48
	body, xml := "", `<?xml version="1.0" encoding="UTF-8"?><e57Root type="Structure" xmlns="urn:e57" xmlns:nor="urn:normals"><data3D type="Vector">`
	for _, s := range scans {
		start, packets := headerBytes+len(body), s.packets()
		body += pack(uint64(1), uint64(32+len(packets)), e57Physical(start+32), uint64(0)) + string(packets)
		xml += fmt.Sprintf(`<vectorChild type="Structure">%s<points type="CompressedVector" fileOffset="%d" recordCount="%d"><prototype type="Structure">`,
			s.xml, e57Physical(start), len(s.fields[0].stored))
		for _, f := range s.fields {
			xml += f.xml
		}
		xml += `</prototype><codecs type="Vector"></codecs></points></vectorChild>`
	}
	xml = strings.NewReplacer(edits...).Replace(xml + `</data3D></e57Root>`)
	pages := (headerBytes + len(body) + len(xml) + 1019) / 1020
	return "ASTM-E57" + pack([]uint32{1, 0}, []uint64{uint64(1024 * pages), e57Physical(headerBytes + len(body)), uint64(len(xml)), 1024}) + body + xml
}

func e57Paged(logical string) string {
	var file []byte
	for payload := range slices.Chunk([]byte(logical), 1020) {
		page := append(payload, make([]byte, 1020-len(payload))...)
		file = binary.BigEndian.AppendUint32(append(file, page...), crc32.Checksum(page, crc32.MakeTable(crc32.Castagnoli)))
	}
	return string(file)
}

func e57File(scans ...e57Scan) string { return e57Paged(e57Logical(scans)) }
