package geotiff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

func numberAt(content []byte, at, size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], content[at:at+size])
	return binary.LittleEndian.Uint64(padded[:])
}

// fieldsOf returns the bits of each tag's values.
func fieldsOf(t *testing.T, content []byte) map[uint64][]uint64 {
	t.Helper()
	width, countWidth := uint64(4), uint64(2)
	if content[2] == '+' {
		width, countWidth = 8, 8
	}
	fields, start, last := map[uint64][]uint64{}, numberAt(content, width, width), uint64(0)
	for i := range numberAt(content, start, countWidth) {
		entry := start + countWidth + i*(4+2*width)
		tag, size := numberAt(content, entry, 2), map[uint64]uint64{2: 1, 3: 2, 4: 4, 12: 8, 16: 8}[numberAt(content, entry+2, 2)]
		count, at := numberAt(content, entry+4, width), entry+4+width
		if count*size > width {
			at = numberAt(content, at, width)
		}
		if tag <= last || at%2 != 0 {
			t.Errorf("tag %d follows %d, and has its values at %d", tag, last, at)
		}
		for k := range count {
			fields[tag] = append(fields[tag], numberAt(content, at+k*size, size))
		}
		last = tag
	}
	return fields
}

func undoPredictor(row []byte, predictor uint64) []byte {
	if predictor == 2 {
		for at := 4; at < len(row); at += 4 {
			binary.LittleEndian.PutUint32(row[at:], binary.LittleEndian.Uint32(row[at:])+binary.LittleEndian.Uint32(row[at-4:]))
		}
		return row
	}
	values, size, sum := make([]byte, len(row)), len(row)/tileSide, byte(0)
	for i, step := range row {
		sum += step
		values[i%tileSide*size+size-1-i/tileSide] = sum
	}
	return values
}

func cellsOf(t *testing.T, content []byte, fields map[uint64][]uint64) []byte {
	t.Helper()
	columns, size := int(fields[widthTag][0]), int(fields[bitsTag][0]/8)
	rows, across := make([][]byte, fields[heightTag][0]), (columns+tileSide-1)/tileSide
	for i, at := range fields[tileOffsetsTag] {
		packed, err := zlib.NewReader(bytes.NewReader(content[at:][:fields[tileSizesTag][i]]))
		if err != nil {
			t.Fatal(err)
		}
		tile, err := io.ReadAll(packed)
		if err != nil || len(tile) != tileSide*tileSide*size {
			t.Fatalf("tile %d has %d bytes: %v", i, len(tile), err)
		}
		for y := i / across * tileSide; y < len(rows) && len(tile) > 0; y, tile = y+1, tile[tileSide*size:] {
			rows[y] = append(rows[y], undoPredictor(tile[:tileSide*size], fields[predictorTag][0])...)
			rows[y] = rows[y][:min(len(rows[y]), columns*size)]
		}
	}
	return slices.Concat(rows...)
}

func TestEveryBitComesBackInBothForms(t *testing.T) {
	const rows, columns = 259, 515
	singles, doubles, counts := make([]float32, rows*columns), make([]float64, rows*columns), make([]uint32, rows*columns)
	for i := range doubles {
		doubles[i] = 100 * math.Sqrt(math.Sin(float64(i)/50)) // Half are NaN.
		singles[i], counts[i] = float32(doubles[i]), uint32(i*i)
	}
	for _, values := range []geom.Array{geom.NewArray(singles, rows, columns), geom.NewArray(doubles, rows, columns), geom.NewArray(counts, rows, columns), geom.NewArray(singles[:1], 1, 1)} {
		for magic, largestClassic := range map[byte]uint64{'*': math.MaxUint32, '+': 100} {
			path, raster := filepath.Join(t.TempDir(), "a.tif"), &geom.Raster{Values: values, Origin: [2]float64{500000, 4e6}, CellSize: 0.5}
			if err := output.Create(t.Context(), path, func(f *output.File) error { return write(f, raster, largestClassic) }); err != nil {
				t.Fatal(err)
			}
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			fields := fieldsOf(t, content)
			if content[2] != magic || !bytes.Equal(cellsOf(t, content, fields), record.Bytes(values.Data)) {
				t.Errorf("%T as %c: the form is %c, or the cells differ", values.Data, magic, content[2])
			}
			if _, isCount := values.Data.([]uint32); isCount != (fields[noDataTag] == nil) {
				t.Errorf("%T has the no-data value %v", values.Data, fields[noDataTag])
			}
			if x, size := math.Float64frombits(fields[tiepointTag][3]), math.Float64frombits(fields[pixelScaleTag][1]); x != 500000 || size != 0.5 {
				t.Errorf("the west edge is %g, and the cell size %g", x, size)
			}
		}
	}
}
