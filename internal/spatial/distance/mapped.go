package distance

import (
	"context"
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Mapped is points whose distances a function on the host gives anew in each pass. Its owner closes Points.
type Mapped struct {
	Points *outofcore.Cloud

	mutex sync.Mutex
	// These are of the rows before next.
	summary   Summary
	notFinite int
	next      int
}

// Map has measure answer for points of shape [N,3], with NaN for those that are not finite. Withheld ones get NaN too.
func Map(c *outofcore.Cloud, measure func(ctx context.Context, points geom.Array) ([]float32, error)) *Mapped {
	m := &Mapped{}
	schema, array := Schema(c.Schema)
	m.Points = c.Map(schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		host, err := positionsAndFlags(ctx, block)
		if err != nil {
			return nil, err
		}
		distances, err := measure(ctx, host.Points)
		if err != nil {
			return nil, err
		}
		m.tally(first, distances, attribute.WithheldRows(host.Attributes))
		lent, err := device.Lend(ctx, block.Device, distances)
		if err != nil {
			return nil, err
		}
		return block.With(schema, map[int]*device.Column{array: device.ColumnOf(lent, 1)}), nil
	}).Counted(c.Len())
	return m
}

func positionsAndFlags(ctx context.Context, block *device.Cloud) (*geom.Cloud, error) {
	schema, given := &geom.Cloud{Points: block.Schema.Points}, map[int]*device.Column{}
	if at, _ := attribute.FindWithheld(block.Schema.Attributes); at >= 0 {
		schema.Attributes, given[record.FirstAttribute] = block.Schema.Attributes[at:at+1], block.Columns[record.FirstAttribute+at].Share()
	}
	few := block.With(schema, given)
	defer few.Close()
	return few.Read(ctx)
}

// tally clears the distances of withheld points, and adds up those that no earlier pass has.
func (m *Mapped) tally(first int, distances []float32, isWithheld func(row int) bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	known := min(len(distances), m.next-first)
	for row, distance := range distances {
		if isWithheld != nil && isWithheld(row) {
			distances[row] = float32(math.NaN())
		} else if row >= known && math.IsNaN(float64(distance)) {
			m.notFinite++
		}
	}
	m.summary.Add(distances[known:])
	m.next = max(m.next, first+len(distances))
}

// Totals makes a pass over the points, unless there has been a whole one.
func (m *Mapped) Totals(ctx context.Context) (summary Summary, notFinite int, err error) {
	m.mutex.Lock()
	isWhole := m.next == m.Points.Len()
	if m.mutex.Unlock(); !isWhole {
		err = m.Points.Each(ctx, 0, func(*device.Cloud) error { return nil })
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.summary, m.notFinite, err
}
