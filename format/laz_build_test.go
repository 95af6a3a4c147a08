package format_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// lazFixture returns a file of one chunk of 120 points, and the checksum of its records that its name holds.
func lazFixture(t testing.TB, pointFormat int) (content, checksum string) {
	t.Helper()
	paths, err := filepath.Glob(fmt.Sprintf("internal/laz/testdata/%d-*.laz", pointFormat))
	check(t, err)
	_, checksum, _ = strings.Cut(strings.TrimSuffix(paths[0], ".laz"), "-")
	return contentOf(t, paths[0]), checksum
}

func overwritten(content string, at int, values ...any) string {
	patch := pack(values...)
	return content[:at] + patch + content[at+len(patch):]
}

// lazEncoder is the arithmetic coder as its definition has it, in unbounded integers.
type lazEncoder struct {
	low    big.Int
	length uint32
	bytes  int
	models map[string]*lazModel
}

type lazModel struct {
	counts, starts      []uint32
	total, cycle, until uint32
}

func (m *lazModel) update() {
	m.total += m.cycle
	if m.total > 1<<15 {
		m.total = 0
		for i := range m.counts {
			m.counts[i] = (m.counts[i] + 1) / 2
			m.total += m.counts[i]
		}
	}
	var sum uint32
	for i, count := range m.counts {
		m.starts[i], sum = 1<<31/m.total*sum>>16, sum+count
	}
	m.cycle = min(5*m.cycle/4, 8*uint32(len(m.counts)+6))
	m.until = m.cycle
}

func newLAZEncoder() *lazEncoder {
	return &lazEncoder{length: math.MaxUint32, bytes: 4, models: map[string]*lazModel{}}
}

func (e *lazEncoder) narrow(start, end uint32) {
	e.low.Add(&e.low, big.NewInt(int64(start)))
	for e.length = end - start; e.length < 1<<24; e.length <<= 8 {
		e.low.Lsh(&e.low, 8)
		e.bytes++
	}
}

func (e *lazEncoder) symbol(name string, symbols, symbol uint32) {
	m := e.models[name]
	if m == nil {
		m = &lazModel{counts: slices.Repeat([]uint32{1}, int(symbols)), starts: make([]uint32, symbols), cycle: symbols}
		m.update()
		m.cycle, m.until, e.models[name] = (symbols+6)/2, (symbols+6)/2, m
	}
	unit, end := e.length>>15, e.length
	if symbol < symbols-1 {
		end = m.starts[symbol+1] * unit
	}
	e.narrow(m.starts[symbol]*unit, end)
	m.counts[symbol]++
	if m.until--; m.until == 0 {
		m.update()
	}
}

// zeroBit codes a 0 with a model that sees nothing else.
func (e *lazEncoder) zeroBit(name string) {
	m := e.models[name]
	if m == nil {
		m = &lazModel{counts: []uint32{1}, starts: []uint32{1 << 12}, total: 2, cycle: 4, until: 4}
		e.models[name] = m
	}
	e.narrow(0, m.starts[0]*(e.length>>13))
	m.counts[0]++
	if m.until--; m.until == 0 {
		if m.total += m.cycle; m.total > 1<<13 {
			m.counts[0] = (m.counts[0] + 1) / 2
			m.total = max((m.total+1)/2, m.counts[0]+1)
		}
		m.starts[0], m.cycle = 1<<31/m.total*m.counts[0]>>18, min(5*m.cycle/4, 64)
		m.until = m.cycle
	}
}

// correction codes 0, or a number from 2 to 2^27.
func (e *lazEncoder) correction(name string, context int, value uint32) {
	class := uint32(bits.Len32(max(value, 1) - 1))
	e.symbol(fmt.Sprint(name, " context ", context), 33, class)
	if class == 0 {
		e.zeroBit(name)
		return
	}
	raw := max(class, 8) - 8
	e.symbol(fmt.Sprint(name, class), 1<<(class-raw), (value-1)>>raw)
	if unit, rest := e.length>>raw, (value-1)%(1<<raw); raw > 0 {
		e.narrow(rest*unit, (rest+1)*unit)
	}
}

func (e *lazEncoder) String() string { return string(e.low.FillBytes(make([]byte, e.bytes))) }

// lazFile is a fixture taken apart, to be put together with its chunk repeated.
type lazFile struct {
	header, chunk       string
	chunks, chunkPoints int
	varying, piped      bool
}

func lazParts(t testing.TB, pointFormat, chunks int) lazFile {
	t.Helper()
	content, _ := lazFixture(t, pointFormat)
	pointsAt := binary.LittleEndian.Uint32([]byte(content[96:]))
	tableAt := binary.LittleEndian.Uint64([]byte(content[pointsAt:]))
	return lazFile{header: content[:pointsAt], chunk: content[pointsAt+8 : tableAt], chunks: chunks, chunkPoints: 120}
}

// schemeAt is the place of the record that describes the compression.
func (f lazFile) schemeAt() int { return strings.Index(f.header, "laszip encoded") + 52 }

func (f lazFile) String() string {
	header := overwritten(overwritten(f.header, 247, uint64(f.chunks*f.chunkPoints)), f.schemeAt()+12, uint32(f.chunkPoints))
	sizes := newLAZEncoder()
	for i := range f.chunks {
		first := uint32(1 - min(i, 1)) // Each size is coded as its change.
		if f.varying {
			header = overwritten(header, f.schemeAt()+12, int32(-1))
			sizes.correction("size", 0, first*uint32(f.chunkPoints))
		}
		sizes.correction("size", 1, first*uint32(len(f.chunk)))
	}
	rest := strings.Repeat(f.chunk, f.chunks) + pack(uint32(0), uint32(f.chunks)) + sizes.String()
	tableAt := pack(int64(len(header) + 8 + f.chunks*len(f.chunk)))
	if f.piped {
		return header + pack(int64(-1)) + rest + tableAt
	}
	return header + tableAt + rest
}

// unlisted returns the file as a writer leaves it that can neither seek nor tell its place.
func (f lazFile) unlisted() string {
	f.piped = true
	content := f.String()
	return overwritten(content, len(content)-8, int64(-1))
}

// oneStream returns the first chunk in the oldest form, which has no table.
func (f lazFile) oneStream() string {
	return overwritten(overwritten(f.header, 247, uint64(f.chunkPoints)), f.schemeAt(), uint16(1)) + f.chunk
}

// dimLAZ returns a chunk of point format 2 that stays at one place, with a red of 51. The last point may be past 8 bits.
func dimLAZ(t testing.TB, points int, lastIsDeep bool) lazFile {
	t.Helper()
	e := newLAZEncoder()
	for i := 1; i < points; i++ {
		e.symbol("changes", 64, 0)
		for _, axis := range []string{"x", "y", "z"} {
			e.correction(axis, 0, 0)
		}
		if lastIsDeep && i == points-1 {
			e.symbol("colour", 128, 64+2)
			e.symbol("high red", 256, 1)
		} else {
			e.symbol("colour", 128, 64)
		}
	}
	file := lazParts(t, 2, 1)
	file.chunk, file.chunkPoints = lasPoint(2, [3]int32{}, [3]uint16{51, 0, 0})+e.String(), points
	return file
}
