package geotiff

import (
	"encoding/binary"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// The tags of TIFF, of GeoTIFF and of GDAL. A directory lists them in rising order.
const (
	widthTag, heightTag, bitsTag, compressionTag, photometricTag = 256, 257, 258, 259, 262
	samplesTag, planarTag, predictorTag                          = 277, 284, 317
	tileWidthTag, tileHeightTag, tileOffsetsTag, tileSizesTag    = 322, 323, 324, 325
	sampleFormatTag, pixelScaleTag, tiepointTag                  = 339, 33550, 33922
	keysTag, doublesTag, asciiTag, noDataTag                     = 34735, 34736, 34737, 42113
)

const asciiType, shortType, longType, doubleType, long8Type = 2, 3, 4, 12, 16

// headerBytes is room for that of either form.
const headerBytes = 16

// field holds a string, or a slice of uint16, uint32 or float64, or of uint64 for what is as wide as an offset.
type field struct {
	tag    uint16
	values any
}

// form is the bytes of an offset.
type form int

const classic, big form = 4, 8

func (f form) appendOffset(to []byte, value uint64) []byte {
	return binary.LittleEndian.AppendUint64(to, value)[:len(to)+int(f)]
}

func (f form) header(directoryAt uint64) []byte {
	if f == big {
		return f.appendOffset([]byte("II+\x00\x08\x00\x00\x00"), directoryAt)
	}
	return f.appendOffset([]byte("II*\x00"), directoryAt)
}

// directory returns the one that starts at an offset, followed by the values that are too long for their entries.
func (f form) directory(fields []field, at uint64) []byte {
	entries := binary.LittleEndian.AppendUint16(nil, uint16(len(fields)))
	if f == big {
		entries = f.appendOffset(nil, uint64(len(fields)))
	}
	longAt := at + uint64(len(entries)+len(fields)*(4+2*int(f))+int(f))
	var long []byte
	for _, field := range fields {
		kind, count, content := f.encode(field.values)
		entries = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(entries, field.tag), kind)
		if entries = f.appendOffset(entries, uint64(count)); len(content) <= int(f) {
			entries = append(append(entries, content...), make([]byte, int(f)-len(content))...)
			continue
		}
		entries = f.appendOffset(entries, longAt+uint64(len(long)))
		long = append(append(long, content...), make([]byte, len(content)%2)...)
	}
	return append(f.appendOffset(entries, 0), long...)
}

func (f form) encode(values any) (kind uint16, count int, content []byte) {
	switch values := values.(type) {
	case string:
		return asciiType, len(values) + 1, []byte(values + "\x00")
	case []uint16:
		return shortType, len(values), record.Bytes(values)
	case []uint32:
		return longType, len(values), record.Bytes(values)
	case []float64:
		return doubleType, len(values), record.Bytes(values)
	}
	offsets := values.([]uint64)
	for _, offset := range offsets {
		content = f.appendOffset(content, offset)
	}
	if f == big {
		return long8Type, len(offsets), content
	}
	return longType, len(offsets), content
}
