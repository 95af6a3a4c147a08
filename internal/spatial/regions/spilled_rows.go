package regions

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// A result's columns are the attributes of a cloud without positions. While they are spilled, their rows follow them.
const firstResult = record.FirstAttribute

var errSourceChanged = errors.New("the source has changed since it was first read")

// spilledRows puts the parts' results back in order. Each bin is for a range of rows that fits in memory.
type spilledRows struct {
	dev, host *device.Device
	// blank has the one row of the points that are in no part.
	blank            *geom.Cloud
	schema, numbered *geom.Cloud
	rows, rangeRows  int
	bins             *outofcore.Bins

	mutex sync.Mutex
	// latest is the range that was read last, which has that number.
	latest *geom.Cloud
	number int
}

func newSpilledRows(dev *device.Device, blanks []any, rows int) *spilledRows {
	blank := &geom.Cloud{Points: geom.NewArray([]float32{}, 1, 0)}
	for _, values := range blanks {
		blank.Attributes = append(blank.Attributes, geom.NamedArray{Array: geom.Array{Shape: []int{1, reflect.ValueOf(values).Len()}, Data: values}})
	}
	s := &spilledRows{dev: dev, host: dev.Host(), blank: blank, schema: record.Make(blank, 0), rows: rows}
	s.numbered = withRows(s.schema)
	s.rangeRows = outofcore.BinRows(s.host, s.numbered)
	s.bins = outofcore.NewSpill(dev).NewBins(s.host, s.numbered, nil, parallel.Blocks(rows, s.rangeRows))
	return s
}

// cloudOf takes over a part's columns.
func (s *spilledRows) cloudOf(rows int, columns []*device.Column) *device.Cloud {
	none := func() *device.Column { return device.EmptyColumn(s.dev, record.Float32, rows) }
	return device.NewCloud(s.schema, rows, append([]*device.Column{none(), none()}, columns...))
}

// add keeps what was made for a part's own points.
func (s *spilledRows) add(ctx context.Context, part *Part, made *device.Cloud) error {
	values, err := made.View(ctx)
	if err != nil {
		return err
	}
	rows, own := make([]uint32, made.Len), part.Own
	for i := range rows {
		rows[i] = part.AskingRow(uint32(i))
	}
	if own == nil {
		own = ascending(0, made.Len)
	}
	unnumbered := device.OnHost(s.host, values)
	block := unnumbered.With(s.numbered, map[int]*device.Column{len(made.Columns): device.ColumnOf(device.OnCPU(s.host, rows), 1)})
	defer block.Close()
	for some := range slices.Chunk(own, s.rangeRows) {
		counts := make([]int, int(rows[some[len(some)-1]])/s.rangeRows+1)
		for _, i := range some {
			counts[rows[i]/uint32(s.rangeRows)]++
		}
		if err := s.bins.Add(ctx, block, device.OnCPU(s.host, some), counts); err != nil {
			return err
		}
	}
	return nil
}

// read returns consecutive rows on the job's device.
func (s *spilledRows) read(ctx context.Context, first, rows int) (*device.Cloud, error) {
	return device.Build(ctx, s.dev, s.schema, rows, func(b *device.Builder) error {
		for row := first; b.Room() > 0; {
			values, err := s.readRange(ctx, row/s.rangeRows)
			if err != nil {
				return err
			}
			count := min(b.Room(), s.rangeRows-row%s.rangeRows)
			if err := b.AddHost(ctx, values, row%s.rangeRows, count); err != nil {
				return err
			}
			row += count
		}
		return nil
	})
}

func (s *spilledRows) readRange(ctx context.Context, number int) (*geom.Cloud, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.latest != nil && s.number == number {
		return s.latest, nil
	}
	bin, first := s.bins.Open(number), number*s.rangeRows
	defer bin.Close()
	// Row 0 is the blank, and the bin's rows follow it.
	places := make([]uint32, min(s.rangeRows, s.rows-first))
	unordered, err := device.Build(ctx, s.host, s.schema, 1+bin.Len(), func(b *device.Builder) error {
		if err := b.AddHost(ctx, s.blank, 0, 1); err != nil {
			return err
		}
		return bin.Each(ctx, s.rangeRows, func(block *device.Cloud) error {
			at := 1 + bin.Len() - b.Room()
			for i, row := range (numbered{block}).rows() {
				places[int(row)-first] = uint32(at + i)
			}
			return b.AddCloud(ctx, block, 0, block.Len)
		})
	})
	if err != nil {
		return nil, err
	}
	defer unordered.Close()
	values := record.Make(s.schema, len(places))
	if err := unordered.ReadRows(ctx, places, values, 0); err != nil {
		return nil, err
	}
	s.latest, s.number = values, number
	return values, nil
}
