package laz

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

var writtenFormats = map[int]int{0: 20, 1: 28, 2: 26, 3: 34, 6: 30, 7: 36, 8: 38}

// randomRecords changes each byte with the given chance. Coordinates take steps of every size, and times run on six clocks.
func randomRecords(random *rand.Rand, format, size, count int, chance float64) (records []byte) {
	record, clocks, clock := make([]byte, size), [6]uint64{}, 0
	for i := range clocks {
		clocks[i] = random.Uint64()
	}
	for range count {
		for i := 12; i < size; i++ {
			if random.Float64() < chance {
				record[i] = byte(random.Uint32())
			}
		}
		for axis := range 3 {
			add32(record[4*axis:], []int32{int32(random.Uint32()) >> random.IntN(33), math.MinInt32}[oneIf(random.IntN(99) == 0)])
		}
		if random.Float64() < chance {
			clock = random.IntN(len(clocks))
		}
		clocks[clock] += uint64([]int64{0, 0, 1000, 1000, 1000, 1001, 3, 2000, 40_000, 900_000, -1000, -50_000, 1 << 31, -1 << 31}[random.IntN(14)])
		if at, ok := map[int]int{1: 20, 3: 20, 6: timeAt, 7: timeAt, 8: timeAt}[format]; ok {
			le.PutUint64(record[at:], clocks[clock])
		}
		if at, ok := map[int]int{2: 20, 3: 28, 7: 30, 8: 30}[format]; ok && random.Float64() < chance {
			copy(record[at+2:], slices.Repeat(record[at:at+2], 2)) // grey
		}
		records = append(records, record...)
	}
	return records
}

// roundTrip hands the records over in uneven parts, and returns the size of the file.
func roundTrip(t *testing.T, format, size, chunkPoints int, records []byte) int {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w, err := NewWriter(format, size)
	check(err)
	w.scheme.ChunkPoints = min(w.scheme.ChunkPoints, uint32(chunkPoints))
	file := make([]byte, 8)
	put := func(chunk []byte) error {
		file = append(file, chunk...)
		return nil
	}
	for part := range slices.Chunk(records, 777*size) {
		check(w.Add(part, put))
	}
	table, _, err := w.Finish(put)
	check(err)
	le.PutUint64(file, uint64(len(file)))
	file = append(file, table...)

	header := Header{File: io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), Count: uint64(len(records) / size), Format: format, RecordBytes: size}
	points, err := Open(header, bytes.NewReader(w.Scheme()))
	check(err)
	got, err := io.ReadAll(points.Records())
	check(err)
	if !bytes.Equal(got, records) {
		t.Fatalf("%d records did not come back as they were", header.Count)
	}
	return len(file)
}

func TestRecordsComeBack(t *testing.T) {
	for format, size := range writtenFormats {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(format)))
			for _, extra := range []int{0, 3} {
				for _, chance := range []float64{0, 0.001, 0.1, 1} {
					roundTrip(t, format, size+extra, 500, randomRecords(random, format, size+extra, 3001, chance))
				}
			}
			for _, count := range []int{0, 1, 2, 10, 400} {
				roundTrip(t, format, size, 10, randomRecords(random, format, size, count, 0.1))
			}
		})
	}
}

func TestWholeChunksComeBack(t *testing.T) {
	for _, format := range []int{3, 8} {
		size := writtenFormats[format] + 1
		records := randomRecords(rand.New(rand.NewPCG(2, 0)), format, size, 2*usualChunkPoints+5, 0.05)
		roundTrip(t, format, size, usualChunkPoints, records)
		if got := roundTrip(t, format, size, usualChunkPoints, slices.Repeat(records[:size], usualChunkPoints)); got > usualChunkPoints/8/4 { // a quarter of a bit each
			t.Errorf("a chunk of one point repeated takes %d bytes in format %d", got, format)
		}
	}
}

func TestTheWidestRecordsComeBack(t *testing.T) {
	roundTrip(t, 6, maxRecordBytes, usualChunkPoints, randomRecords(rand.New(rand.NewPCG(3, 0)), 6, maxRecordBytes, 20, 0.1))
}

func TestFewChunksWaitAndAFailureToPutOneIsReturned(t *testing.T) {
	const size = 20
	full, mostWaiting := errors.New("the disk is full"), 2*runtime.GOMAXPROCS(0)
	put := func([]byte) error { return full }
	for _, chunks := range []int{1, mostWaiting + 1} {
		w, err := NewWriter(0, size)
		if err != nil {
			t.Fatal(err)
		}
		w.scheme.ChunkPoints = 1
		if err = w.Add(make([]byte, chunks*size), put); chunks == 1 && err == nil {
			_, _, err = w.Finish(put)
		}
		if !errors.Is(err, full) {
			t.Errorf("with %d chunks: got %v, want %v", chunks, err, full)
		}
	}
}

func TestACarryPassesTheBytesThatWerePutOut(t *testing.T) {
	e := &encoder{low: math.MaxUint64, out: []byte{0, 0, 0, 0, 7, 255, 255, 14: 0}, at: 7}
	if e.isReady(2) {
		t.Fatal("the carry is not noticed")
	}
	e.prepare(2)
	e.narrow(2, 1<<24)
	if got, want := e.finish(), []byte{8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
