package outofcore

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/spill"
)

// A file takes one write at a time, so a store has several.
const spillFiles = 4

// store keeps blocks of records, in memory while its share lasts and then in temporary files.
type store struct {
	dev    *device.Device
	schema *geom.Cloud
	// layout is chosen at the first block, by when its pass has seen how the source holds the points.
	layout *record.Layout
	source *atomic.Pointer[record.Layout]
	// left counts down the bytes of memory, for all stores of one job.
	left   *atomic.Int64
	taken  int64
	files  [spillFiles]*spill.File
	writer *parallel.Queue
	// readers counts the clouds that are open on it. It is freed when they and its maker have closed it.
	readers atomic.Int32
}

// stored is a block in a store. Its place is known once the store is flushed.
type stored struct {
	layout  *record.Layout
	records io.ReaderAt
	offset  int64
}

// extent is some consecutive rows of a stored block.
type extent struct {
	*stored
	first, rows int
}

func newStore(dev *device.Device, schema *geom.Cloud, source *atomic.Pointer[record.Layout], left *atomic.Int64) *store {
	return &store{dev: dev, schema: schema, source: source, left: left, writer: parallel.NewQueue(spillFiles, spillFiles+1)}
}

// compact returns a layout for a schema's values, with those that a file stored in fewer bytes as they were there.
func compact(schema *geom.Cloud, file *record.Layout) *record.Layout {
	layout, flagBytes := &record.Layout{}, map[int]int{}
	for _, plain := range record.Plain(schema).Slots {
		slots := []record.Slot{plain}
		if own := packedSlots(file, plain); own != nil {
			slots = own
		}
		for _, s := range slots {
			offset, isShared := flagBytes[s.Offset]
			if s.Mask == 0 || !isShared {
				offset = layout.Stride
				layout.Stride += s.Count * s.Type.Size()
			}
			if s.Mask != 0 {
				flagBytes[s.Offset] = offset
			}
			s.Offset, s.Rounds = offset, false
			layout.Slots = append(layout.Slots, s)
		}
	}
	return layout
}

// packedSlots returns a file's slots for an array, if they hold all of it as scaled integers, colour levels or bits.
func packedSlots(file *record.Layout, plain record.Slot) (slots []record.Slot) {
	if file == nil {
		return nil
	}
	values := 0
	for _, s := range file.Slots {
		isScaled := s.Scale != 0 && s.White == 0 && s.Type == record.Int32 && plain.Type == record.Float64
		isLevel := s.Scale == 0 && s.White > 1 && (s.Type == record.Uint8 || s.Type == record.Uint16) && s.Array == record.Colors
		isBits := s.Mask != 0 && s.Count == 1 && plain.Type == record.Uint8
		if s.Array == plain.Array && !s.BigEndian && (isScaled || isLevel || isBits) {
			slots, values = append(slots, s), values+s.Count
		}
	}
	if values != plain.Count {
		return nil
	}
	return slots
}

// add keeps a block. From the first one that the compact layout cannot hold exactly, all are kept plain.
func (s *store) add(ctx context.Context, block *device.Cloud) (*stored, error) {
	if s.layout == nil {
		s.layout = compact(s.schema, s.source.Load())
	}
	kept, err := s.addAs(ctx, block)
	if errors.Is(err, record.ErrMisfit) {
		s.layout = record.Plain(s.schema)
		return s.addAs(ctx, block)
	}
	return kept, err
}

func (s *store) addAs(ctx context.Context, block *device.Cloud) (*stored, error) {
	kept, size := &stored{layout: s.layout}, block.Len*s.layout.Stride
	if s.left.Add(-int64(size)) >= 0 && isSpare(block.Device, size) {
		records := memory.Large[byte](size)
		s.taken, kept.records = s.taken+int64(size), bytes.NewReader(records)
		return kept, block.Encode(ctx, s.layout, records, 0)
	}
	s.left.Add(int64(size))
	records, err := s.writer.Buffer(size)
	if err != nil {
		return nil, err
	}
	encoding := block.Encode(ctx, s.layout, records, 0)
	s.writer.Hand(records, func(worker int) (err error) {
		if encoding != nil {
			return nil
		}
		if s.files[worker] == nil {
			if s.files[worker], err = spill.Create(); err != nil {
				return err
			}
		}
		kept.records = s.files[worker]
		kept.offset, err = s.files[worker].Append(records)
		return err
	})
	return kept, encoding
}

// flush must be called once, after the last add.
func (s *store) flush() error {
	defer func() { s.writer = nil }() // which frees its buffers
	return s.writer.Wait()
}

func (s *store) close() {
	if s.readers.Add(-1) != -1 {
		return
	}
	for _, file := range s.files {
		file.Close()
	}
	s.left.Add(s.taken)
}

// open returns so many rows of the store as a cloud, which its caller closes.
func (s *store) open(extents []extent, rows int) *Cloud {
	s.readers.Add(1)
	return fromRuns(s.dev, s.schema, func(context.Context, int) iter.Seq2[record.Run, error] {
		return func(yield func(record.Run, error) bool) {
			for rest := extents; len(rest) > 0; {
				run, joined := record.Run{Layout: rest[0].layout}, &joinedExtents{}
				for ; len(rest) > 0 && rest[0].layout == run.Layout; rest = rest[1:] {
					run.Rows += rest[0].rows
					joined.extents, joined.ends = append(joined.extents, rest[0]), append(joined.ends, int64(run.Rows*run.Layout.Stride))
				}
				if run.Records = joined; !yield(run, nil) {
					return
				}
			}
		}
	}, rows).Counted(rows).Owning(s.close)
}

// joinedExtents reads extents of one layout as if they lay side by side.
type joinedExtents struct {
	extents []extent
	ends    []int64
}

func (j *joinedExtents) ReadAt(to []byte, offset int64) (done int, err error) {
	next, _ := slices.BinarySearch(j.ends, offset+1)
	for ; done < len(to) && next < len(j.ends); next++ {
		e, left := j.extents[next], j.ends[next]-offset-int64(done)
		part := to[done:][:min(int64(len(to)-done), left)]
		n, err := e.records.ReadAt(part, e.offset+int64((e.first+e.rows)*e.layout.Stride)-left)
		if done += n; n < len(part) {
			return done, err
		}
	}
	if done < len(to) {
		return done, io.ErrUnexpectedEOF
	}
	return done, nil
}
