package layer

import (
	"context"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

// A Series is shared by layers that take one another's place, as the frames of a recording do, and gives them one legend.
// The zero value works, and it is safe for concurrent use.
type Series struct {
	// overview, if set, is closed, and stands for all the layers in their framing and their heights.
	overview *Layer

	mutex sync.Mutex
	seen  map[measure]summary
}

// A measure is what a ramp shows: heights along an up, the counts in voxels of a size, or an attribute.
type measure struct {
	by   string
	up   geom.Vec3
	size float64
}

// NewSeries takes a sample of all the layers that are to come.
func NewSeries(ctx context.Context, dev *engine.Device, sample *geom.Cloud) (*Series, error) {
	overview, err := LoadWithoutStrays(ctx, dev, Input{Cloud: sample}, 0)
	if err != nil {
		return nil, err
	}
	return &Series{overview: overview}, overview.Close()
}

// Framed returns what a camera should show of a layer, for NewSurvey alone: its whole series, if that is known.
func (l *Layer) Framed() *Layer {
	if s := l.input.Series; s != nil && s.overview != nil && s.overview.info.FinitePoints > 0 {
		return s.overview
	}
	return l
}

// steady returns a layer's summary as its series has it. The first bulk stays, until one comes that it would show in
// a single colour. The whole and the classes only grow.
func (s *Series) steady(of measure, own summary, classLimit int) summary {
	const mostGrowth = 16
	if s == nil {
		return own
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	kept, isKnown := s.seen[of]
	if !isKnown {
		kept = summary{whole: noSpan, bulk: noSpan}
	}
	was, now := kept.bulk, own.bulk
	if now != noSpan && (!(was.low < was.high) || now.low > was.high || now.high < was.low || now.high-now.low > mostGrowth*(was.high-was.low)) {
		kept.bulk = now
	}
	kept.whole, kept.classes = kept.whole.union(own.whole), slices.Clone(kept.classes)
	for _, class := range own.classes {
		kept.add(class, classLimit)
	}
	if s.seen == nil {
		s.seen = map[measure]summary{}
	}
	s.seen[of] = kept
	return kept
}

// heightsAlong summarizes the heights that a layer's ramp is to cover.
func (c *content) heightsAlong(up geom.Vec3) summary {
	series, sample, whole := c.input.Series, c.sample, c.heights(up)
	if series != nil && series.overview != nil {
		sample, whole = series.overview.sample, whole.union(series.overview.heights(up))
	}
	bulk := bulkOf(len(sample), func(row int) float64 { return sample[row].Dot(up) })
	return series.steady(measure{by: byHeight, up: up}, summary{whole: whole, bulk: bulk}, 0)
}
