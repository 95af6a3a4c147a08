package geotiff

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const tileSide = 256

// image is one band of little-endian values: floats, or unsigned integers of 4 bytes.
type image struct {
	cells                    []byte
	rows, columns, cellBytes int
	isFloat                  bool
}

func (m image) tilesAcross() int { return parallel.Blocks(m.columns, tileSide) }
func (m image) tiles() int       { return m.tilesAcross() * parallel.Blocks(m.rows, tileSide) }

func (m image) fields(offsets, sizes []uint64) []field {
	const deflate, blackIsZero, contiguous = 8, 1, 1
	const integerPredictor, floatPredictor, unsignedFormat, floatFormat = 2, 3, 1, 3
	predictor, format := uint16(integerPredictor), uint16(unsignedFormat)
	if m.isFloat {
		predictor, format = floatPredictor, floatFormat
	}
	return []field{
		{widthTag, []uint32{uint32(m.columns)}}, {heightTag, []uint32{uint32(m.rows)}},
		{bitsTag, []uint16{uint16(8 * m.cellBytes)}}, {compressionTag, []uint16{deflate}},
		{photometricTag, []uint16{blackIsZero}}, {samplesTag, []uint16{1}}, {planarTag, []uint16{contiguous}},
		{predictorTag, []uint16{predictor}}, {tileWidthTag, []uint16{tileSide}}, {tileHeightTag, []uint16{tileSide}},
		{tileOffsetsTag, offsets}, {tileSizesTag, sizes}, {sampleFormatTag, []uint16{format}},
	}
}

type compressor struct {
	*zlib.Writer
	tile [tileSide * tileSide * 8]byte
}

var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // Only a wrong level fails.
	return &compressor{Writer: writer}
}}

// appendTile appends a compressed tile. What lies past the image's edge is zero.
func (m image) appendTile(to []byte, index int) ([]byte, error) {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	top, left := index/m.tilesAcross()*tileSide, index%m.tilesAcross()*tileSide
	rowBytes := tileSide * m.cellBytes
	tile := c.tile[:tileSide*rowBytes]
	clear(tile)
	for y := range min(tileSide, m.rows-top) {
		var row [tileSide * 8]byte
		copy(row[:], m.cells[((top+y)*m.columns+left)*m.cellBytes:][:min(tileSide, m.columns-left)*m.cellBytes])
		if m.isFloat {
			predictFloats(tile[y*rowBytes:][:rowBytes], row[:rowBytes])
		} else {
			predictIntegers(tile[y*rowBytes:][:rowBytes], row[:rowBytes])
		}
	}
	packed := bytes.NewBuffer(to)
	c.Reset(packed)
	if _, err := c.Write(tile); err != nil {
		return nil, err
	}
	err := c.Close()
	return packed.Bytes(), err
}

// predictFloats puts all values' highest bytes first, then their next ones, and stores each as its step from the one before.
func predictFloats(to, row []byte) {
	size := len(row) / tileSide
	for word := range size / 4 {
		predictPlanes((*[4 * tileSide]byte)(to[4*word*tileSide:]), row[size-4-4*word:], size)
	}
	for plane := 1; plane < size; plane++ { // A plane's first step is from the end of the plane before.
		to[plane*tileSide] -= row[len(row)-plane]
	}
}

// predictPlanes does four planes at once, from words that lie so many bytes apart.
func predictPlanes(to *[4 * tileSide]byte, words []byte, stride int) {
	const highBits = 0x80808080
	var last uint32
	for x := range tileSide {
		word := binary.LittleEndian.Uint32(words[x*stride:])
		steps := (word | highBits - last&^highBits) ^ (word^^last)&highBits // No byte borrows from the next.
		to[x], to[tileSide+x], to[2*tileSide+x], to[3*tileSide+x] = byte(steps>>24), byte(steps>>16), byte(steps>>8), byte(steps)
		last = word
	}
}

func predictIntegers(to, row []byte) {
	var last uint32
	for at := 0; at < len(row); at += 4 {
		value := binary.LittleEndian.Uint32(row[at:])
		binary.LittleEndian.PutUint32(to[at:], value-last)
		last = value
	}
}
