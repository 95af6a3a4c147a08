package table

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// deepColor is the least value that 8 bits cannot hold. The search for the brightest ends at it.
const deepColor = math.MaxUint8 + 1

// NoColor is each channel of a point that lacks a colour; see geom.Cloud.PartlyColored.
var NoColor = float32(math.Copysign(0, -1))

// OmittedAlpha is for Table.Omitted, where colours have a fourth channel.
const OmittedAlpha = "the colours' alpha"

// findWhite returns the stored value of full brightness. No format records it: 16-bit fields often hold 8-bit
// colour, and floats run to 1, 255 or 65535. So the brightest value in the whole file decides, once.
func (t *Table) findWhite(ctx context.Context) (float32, error) {
	if !slices.ContainsFunc(t.Colors, func(c record.Column) bool { return c.Type.Size() > 1 }) {
		return math.MaxUint8, nil
	}
	if known := t.white.Load(); known != 0 {
		return float32(known), nil
	}
	search := t.brightestInOrder
	if t.Records != nil && !slices.ContainsFunc(t.Colors, func(c record.Column) bool { return c.Part != 0 }) {
		search = t.brightestOfRecords
	}
	brightest, err := search(ctx)
	if err != nil {
		return 0, err
	}
	white := uint32(math.MaxUint8)
	switch {
	case brightest >= deepColor:
		white = math.MaxUint16
	case brightest < 2 && t.Colors[0].Type.Kind() == 'f': // Filtering and rounding overshoot 1 a little.
		white = 1
	}
	t.white.Store(white)
	return float32(white), nil
}

// MostColorBits returns a depth that holds the colours, from their type alone, or 0 if they are floats.
func (t *Table) MostColorBits() int {
	if len(t.Colors) == 0 || !t.Colors[0].Type.IsInteger() {
		return t.ColorBits
	}
	return min(16, 8*t.Colors[0].Type.Size())
}

// colorBits returns the depth of the colours for a stored value of full brightness, or 0 if they are fractions.
func (t *Table) colorBits(white float32) int {
	if len(t.Colors) == 0 || white == 1 {
		return t.ColorBits
	}
	return bits.Len(uint(white))
}

// brightestOfRecords searches on all cores.
func (t *Table) brightestOfRecords(ctx context.Context) (brightest float32, failure error) {
	searching, stop := context.WithCancel(ctx)
	defer stop()
	var mutex sync.Mutex
	stride := t.Strides[0]
	_ = parallel.For(searching, t.Rows, max(1, pieceBytes/4/stride), func(_, start, end int) { // It ends early when the answer is known.
		storage := borrow((end - start) * stride)
		defer blockStorage.Put(storage)
		var own float32
		_, err := t.Records.ReadAt(*storage, int64(start)*int64(stride))
		if err == nil {
			own = block{rows: end - start, parts: [][]byte{*storage}, strides: t.Strides}.brightest(t.Colors)
		}
		mutex.Lock()
		defer mutex.Unlock()
		if err != nil {
			failure = EndIsTruncation(err)
		}
		if brightest = max(brightest, own); brightest >= deepColor || err != nil {
			stop()
		}
	})
	if failure == nil {
		failure = ctx.Err()
	}
	return brightest, failure
}

// brightestInOrder searches in one pass. What it decompresses waits for the next, so that no point is decoded twice.
func (t *Table) brightestInOrder(ctx context.Context) (brightest float32, err error) {
	pass, err := t.Start(ctx)
	if err != nil {
		return 0, err
	}
	seen := &spool{failed: !t.Compressed}
	for rows, err := range t.blocksOf(ctx, pass, t.pieceRows()) {
		if err != nil {
			seen.discard()
			return 0, err
		}
		seen.add(rows.parts[0])
		if brightest = max(brightest, rows.brightest(t.Colors)); brightest >= deepColor {
			break
		}
	}
	if !seen.failed {
		t.kept.Store(seen.before(pass, t.Strides[0]))
	}
	return brightest, nil
}

// brightest returns the largest finite colour value.
func (b block) brightest(colors []record.Column) (brightest float32) {
	var storage [1024]float32
	for _, column := range colors {
		records, stride := b.parts[column.Part], b.strides[column.Part]
		if column == (record.Column{Type: record.Uint16, Part: column.Part, Offset: column.Offset}) {
			var most uint16
			for at := column.Offset; at+1 < len(records); at += stride {
				most = max(most, uint16(records[at])|uint16(records[at+1])<<8)
			}
			brightest = max(brightest, float32(most))
			continue
		}
		for stretch := range slices.Chunk(records, len(storage)*stride) {
			values := storage[:len(stretch)/stride]
			column.Decode(values, 0, 1, stretch, stride, len(values))
			for _, value := range values {
				if value > brightest && value <= math.MaxFloat32 {
					brightest = value
				}
			}
		}
	}
	return brightest
}

// normalizeColors brings colours into the range from 0 to 1, which only a grid's sums may pass. NaN becomes 0.
func normalizeColors(colors []float32, white float32, isGrid bool) {
	for i, value := range colors {
		switch {
		case value > white && (!isGrid || white != 1 || value > math.MaxFloat32):
			colors[i] = 1
		case value >= 0:
			colors[i] = value / white
		default:
			colors[i] = 0
		}
	}
}

func markUncolored(colors []float32, areUncolored []uint8) {
	for row, isUncolored := range areUncolored {
		if isUncolored != 0 {
			*(*[3]float32)(colors[3*row:]) = [3]float32{NoColor, NoColor, NoColor}
		}
	}
}

// evaluateHarmonics gives the colours that Gaussian splats have on average over all directions.
func evaluateHarmonics(colors []float32) {
	const constantHarmonic = 0.5 / math.SqrtPi
	for i, term := range colors {
		colors[i] = float32(0.5 + float64(constantHarmonic*float64(term)))
	}
}
