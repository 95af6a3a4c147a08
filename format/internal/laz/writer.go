package laz

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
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
	// sizes are those of the chunks that were put out.
	sizes []int32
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
			w.filling = &chunkEncoder{items: w.items, recordBytes: w.recordBytes, encoders: make([]encoder, countLayers(w.items))}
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

func (w *Writer) launch() {
	c, done := w.filling, make(chan *chunkEncoder, 1)
	w.filling, w.running = nil, append(w.running, done)
	go func() {
		c.encode()
		done <- c
	}()
}

// putOldest leaves that chunk's storage to be filled again.
func (w *Writer) putOldest(put func([]byte) error) error {
	c := <-w.running[0]
	c.rows = c.rows[:0]
	w.filling, w.running, w.sizes = c, w.running[1:], append(w.sizes, int32(len(c.out)))
	return put(c.out)
}

// Finish gives put the last chunks. It returns the table that must follow them, and the size of all chunks.
func (w *Writer) Finish(put func(chunk []byte) error) (table []byte, chunkBytes int64, err error) {
	if w.filling != nil {
		w.launch()
	}
	for len(w.running) > 0 {
		if err := w.putOldest(put); err != nil {
			return nil, 0, err
		}
	}
	table, _ = binary.Append(nil, le, tableStart{Chunks: uint32(len(w.sizes))})
	if len(w.sizes) == 0 {
		return table, 0, nil
	}
	e, sizes, last := new(encoder).start(), new(corrector), int32(0)
	for _, size := range w.sizes {
		e.correction(sizes, 32, 1, size-last)
		last, chunkBytes = size, chunkBytes+int64(size)
	}
	return append(table, e.finish()...), chunkBytes, nil
}
