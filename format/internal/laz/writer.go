package laz

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"

	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// usualChunkPoints are in a chunk, unless they take more than mostChunkBytes.
	usualChunkPoints, mostChunkBytes = 50_000, 16 << 20
	// mostRunningBytes bounds the records that are being compressed, on machines with very many cores.
	mostRunningBytes = 64 << 20
)

// Writer compresses records on all cores. Each goroutine encodes one chunk and ends, so a Writer that is dropped needs no closing.
type Writer struct {
	scheme      scheme
	items       []item
	recordBytes int

	filling *chunkEncoder
	running []chan *chunkEncoder
	// sizes are those of the chunks that were put out, and counts their numbers of points.
	sizes, counts []int32

	// prepare, runningBytes and mostBytes are for chunks of varying size.
	prepare                 func(records []byte)
	runningBytes, mostBytes int
}

// NewWriter takes a point format from 0 to 10, and the size of a record with its extra bytes.
func NewWriter(format, recordBytes int) (*Writer, error) {
	if slices.Contains(formatItems[format], waveItem) || slices.Contains(formatItems[format], layeredWaveItem) {
		return nil, fmt.Errorf("points with waveforms (point format %d) are not written as LAZ; write .las", format)
	}
	if recordBytes > maxRecordBytes {
		return nil, fmt.Errorf("a compressed point of %d bytes is past the limit of %d; write .las", recordBytes, maxRecordBytes)
	}
	arrangement, version := uint16(chunksOfPoints), uint16(2)
	if formatItems[format][0] == layeredPointItem {
		arrangement, version = chunksOfLayers, 3
	}
	w := &Writer{items: itemsOf(format, recordBytes, version), recordBytes: recordBytes}
	w.scheme = scheme{
		Arrangement: arrangement, Major: 3, Minor: 4, ChunkPoints: uint32(min(usualChunkPoints, mostChunkBytes/recordBytes)),
		SpecialRecords: -1, SpecialRecordsAt: -1, Items: uint16(len(w.items)),
	}
	return w, nil
}

// NewVaryingWriter returns a Writer for AddChunk. Before a chunk is compressed, prepare may change its records, on any core.
func NewVaryingWriter(format, recordBytes int, prepare func(records []byte)) (*Writer, error) {
	w, err := NewWriter(format, recordBytes)
	if err == nil {
		w.scheme.ChunkPoints, w.prepare = varyingChunks, prepare
	}
	return w, err
}

// Scheme returns the variable-length record that describes the compression.
func (w *Writer) Scheme() []byte {
	record, _ := binary.Append(nil, le, w.scheme) // Only a type without a fixed size fails.
	record, _ = binary.Append(record, le, w.items)
	return record
}

// Add takes the next records, and gives put the chunks that it has to wait for, in order.
func (w *Writer) Add(records []byte, put func(chunk []byte) error) error {
	size := int(w.scheme.ChunkPoints) * w.recordBytes
	for len(records) > 0 {
		if w.filling == nil && len(w.running) < min(2*runtime.GOMAXPROCS(0), mostRunningBytes/size) {
			w.filling = w.newEncoder()
		} else if w.filling == nil {
			if err := w.putOldest(put); err != nil {
				return err
			}
		}
		taken := min(len(records), size-len(w.filling.rows))
		w.filling.rows, records = append(w.filling.rows, records[:taken]...), records[taken:]
		if len(w.filling.rows) == size {
			w.launch()
		}
	}
	return nil
}

// AddChunk is Add for the records of one whole chunk, of which there is at least one.
func (w *Writer) AddChunk(records []byte, put func(chunk []byte) error) error {
	if w.mostBytes == 0 {
		const share = 16 // A chunk takes several times its records while it is prepared and compressed.
		w.mostBytes = int(max(1, min(mostRunningBytes, memory.Room(0, share*mostRunningBytes)/share)))
	}
	for len(w.running) >= 2*runtime.GOMAXPROCS(0) || (len(w.running) > 0 && w.runningBytes+len(records) > w.mostBytes) {
		if err := w.putOldest(put); err != nil {
			return err
		}
	}
	if w.filling == nil {
		w.filling = w.newEncoder()
	}
	w.filling.rows = append(w.filling.rows, records...)
	w.launch()
	return nil
}

func (w *Writer) newEncoder() *chunkEncoder {
	return &chunkEncoder{items: w.items, recordBytes: w.recordBytes, encoders: make([]encoder, countLayers(w.items))}
}

func (w *Writer) launch() {
	c, done := w.filling, make(chan *chunkEncoder, 1)
	w.filling, w.running, w.runningBytes = nil, append(w.running, done), w.runningBytes+len(c.rows)
	go func() {
		if w.prepare != nil {
			w.prepare(c.rows)
		}
		c.encode()
		done <- c
	}()
}

// putOldest leaves that chunk's storage to be filled again.
func (w *Writer) putOldest(put func([]byte) error) error {
	c := <-w.running[0]
	w.counts, w.runningBytes = append(w.counts, int32(len(c.rows)/w.recordBytes)), w.runningBytes-len(c.rows)
	c.rows = c.rows[:0]
	w.filling, w.running, w.sizes = c, w.running[1:], append(w.sizes, int32(len(c.out)))
	return put(c.out)
}

// Finish gives put the last chunks. It returns the table that must follow them, and the size of each chunk.
func (w *Writer) Finish(put func(chunk []byte) error) (table []byte, sizes []int32, err error) {
	if w.filling != nil {
		w.launch()
	}
	for len(w.running) > 0 {
		if err := w.putOldest(put); err != nil {
			return nil, nil, err
		}
	}
	table, _ = binary.Append(nil, le, tableStart{Chunks: uint32(len(w.sizes))})
	if len(w.sizes) == 0 {
		return table, nil, nil
	}
	e, models := new(encoder).start(), new(corrector)
	var lastCount, lastSize int32
	for i, size := range w.sizes {
		if w.scheme.ChunkPoints == varyingChunks {
			e.correction(models, 32, 0, w.counts[i]-lastCount)
		}
		e.correction(models, 32, 1, size-lastSize)
		lastCount, lastSize = w.counts[i], size
	}
	return append(table, e.finish()...), w.sizes, nil
}
