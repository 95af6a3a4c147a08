package outofcore

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A sample holds from half of so many points to all of them.
const sampleRows = 1 << 17

// Survey is what the planner must know of a cloud before it cuts it.
type Survey struct {
	Points int
	// Bounds are the true ones of the finite points, or nil if there are none. Headers lie.
	Bounds []prim.Interval
	// Sample has each row by the same chance, whatever others it has.
	Sample *geom.Cloud
}

// Sampler draws rows of one block after another, each by the same chance.
type Sampler struct {
	random *rand.Rand
	// One row in stride is drawn, and next is counted from the start of the next block.
	stride, next int
}

// NewSampler returns one that draws somewhat fewer rows of so many than a survey holds.
func NewSampler(rows int) *Sampler {
	s := &Sampler{random: rand.New(rand.NewPCG(1, 2)), stride: 1}
	if rows != uncounted && rows > sampleRows {
		s.stride = parallel.Blocks(rows, sampleRows/16*15)
	}
	s.next = s.gap()
	return s
}

func (s *Sampler) gap() int {
	return int(s.random.ExpFloat64() / -math.Log1p(-1/float64(s.stride)))
}

// Draw returns ascending rows of the next block.
func (s *Sampler) Draw(blockRows int) (rows []uint32) {
	for ; s.next < blockRows; s.next += 1 + s.gap() {
		rows = append(rows, uint32(s.next))
	}
	s.next -= blockRows
	return rows
}

// halve keeps about half of some rows.
func (s *Sampler) halve(rows []uint32) []uint32 {
	return slices.DeleteFunc(rows, func(uint32) bool { return s.random.IntN(2) == 0 })
}

// TakeSurvey makes one pass over the cloud.
func TakeSurvey(ctx context.Context, c *Cloud) (*Survey, error) {
	s, sampler, taken := &Survey{}, NewSampler(c.most()), 0
	sample := record.Make(c.Schema, min(sampleRows, c.most())+1)
	err := c.Each(ctx, 0, func(block *device.Cloud) (err error) {
		if s.Bounds, err = widened(ctx, s.Bounds, block); err != nil {
			return err
		}
		// The sample is thinned as a cloud of unknown size turns out larger.
		rows := sampler.Draw(block.Len)
		for ; taken+len(rows) > sampleRows; sampler.stride *= 2 {
			rows, taken = sampler.halve(rows), sampler.halveSample(sample, taken)
		}
		s.Points, taken = s.Points+block.Len, taken+len(rows)
		if taken > sample.Len() {
			return nil // The source outgrows its count, so the pass ends in an error.
		}
		return block.ReadRows(ctx, rows, sample, taken-len(rows))
	})
	if err != nil {
		return nil, err
	}
	s.Sample = record.WithArrays(sample, taken, func(_ int, own geom.Array) any {
		t := record.ElementType(own.Data)
		return t.Slice(record.Bytes(own.Data)[:taken*record.Width(own.Shape)*t.Size()])
	})
	return s, nil
}

func (s *Sampler) halveSample(sample *geom.Cloud, taken int) int {
	kept := make([]uint32, taken)
	for i := range kept {
		kept[i] = uint32(i)
	}
	kept = s.halve(kept)
	for _, array := range record.Arrays(sample) {
		values := record.Bytes(array.Data)
		device.GatherRows(values, values, kept, len(values)/sample.Len())
	}
	return len(kept)
}
