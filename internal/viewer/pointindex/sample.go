package pointindex

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// Files are sampled at so many places for each core, up to mostPlaces. In LAZ each is the start of a chunk.
	placesPerCore, mostPlaces = 2048, 8192
	sampleBytes               = 32 << 20
	// Where all but a thousandth of corePoints lie is the core. A point that is reach times its size away is a stray.
	corePoints, reach = 4096, 16
)

// sample stands for the points that have not been indexed yet.
type sample struct {
	// records are plain, and rows has the source's row of each, in order.
	records []byte
	rows    []int
	// points has x, y and z of each.
	points []float64
	// claims are boxes in which all points are said to lie.
	claims []geom.Box
	// isEven says that it comes from a pass over all points, so that its one claim is true.
	isEven bool
}

func (s *source) sampleRows(sizes *sizes) int {
	return max(1, min(sizes.sample, sampleBytes/s.plain.Stride))
}

// add takes in a block, but not the numbers of its rows.
func (s *sample) add(src *source, b *block) error {
	start := len(s.records)
	s.records, s.points = append(s.records, make([]byte, b.Rows*src.plain.Stride)...), b.appendPoints(s.points)
	return src.plain.Encode(s.records[start:], record.Arrays(b.decode(src.schema)), 0)
}

// takeSample reads a few points at many places, or else makes a pass.
func (s *source) takeSample(ctx context.Context, sizes *sizes, report func(done int)) (*sample, error) {
	if s.stored == nil || slices.ContainsFunc(s.stored.Files, func(f record.File) bool { return f.Starts == nil }) {
		return s.survey(ctx, sizes, report)
	}
	files := s.stored.Files
	shares, strides, whole := make([]sample, len(files)), make([]int, len(files)), new(sample)
	places := min(mostPlaces, placesPerCore*runtime.GOMAXPROCS(0), s.sampleRows(sizes))
	if err := parallel.Try(ctx, len(files), 1, func(i, _, _ int) error {
		spans := spansIn(files[i], parallel.Blocks(places*files[i].Rows, s.rows), parallel.Blocks(s.sampleRows(sizes)*files[i].Rows, s.rows))
		b, err := s.read(ctx, spans...)
		if err != nil { // The pass that follows names the file, and keeps what is sound in it.
			return ctx.Err()
		}
		for _, span := range spans {
			for row := span.First; row < span.End(); row++ {
				shares[i].rows = append(shares[i].rows, row)
			}
		}
		strides[i] = b.layout.Stride
		return shares[i].add(s, b)
	}); err != nil {
		return nil, err
	}
	for i, share := range shares {
		whole.records, whole.rows = append(whole.records, share.records...), append(whole.rows, share.rows...)
		whole.points, whole.claims = append(whole.points, share.points...), append(whole.claims, files[i].Box)
	}
	if s.stride = slices.Max(strides); len(whole.rows) == 0 {
		return s.survey(ctx, sizes, report)
	}
	return whole, nil
}

// spansIn spreads about so many rows over up to so many places of a file.
func spansIn(file record.File, places, rows int) (spans []record.Span) {
	starts := append(file.Starts(places), file.Rows)
	for i, start := range starts[1:] {
		spans = append(spans, record.Span{First: file.First + starts[i], Rows: min(start-starts[i], parallel.Blocks(rows, len(starts)-1))})
	}
	return spans
}

// survey makes a pass for an even sample, the true bounds and the count.
func (s *source) survey(ctx context.Context, sizes *sizes, report func(done int)) (*sample, error) {
	taken, bounds, end := &sample{isEven: true}, geom.EmptyBox(), 0
	// A row is taken if its hash starts with so many zeros. They grow whenever the sample is full.
	zeros := bits.Len(uint(max(0, s.rows) / s.sampleRows(sizes)))
	isTaken := func(row int) bool { return bits.LeadingZeros64(uint64(row)*0x9e3779b97f4a7c15) >= zeros }
	var records []byte
	var points []float64
	buffer := func(size int) []byte { records = parallel.Reuse(records, size); return records }
	for b, err := range s.blocks(ctx, max(1, min(sizes.leastBlock, sampleBytes/s.plain.Stride)), buffer) {
		if err != nil {
			return nil, err
		}
		points = b.appendPoints(points[:0])
		own, _ := geom.NewCloud(points).Bounds()
		var rows []uint32
		for row := range b.Rows {
			if isTaken(b.First + row) {
				rows, taken.rows = append(rows, uint32(row)), append(taken.rows, b.First+row)
			}
		}
		if err := taken.add(s, b.gather(rows)); err != nil {
			return nil, err
		}
		for len(taken.rows) > s.sampleRows(sizes) {
			zeros++
			taken.keep(isTaken, s.plain.Stride)
		}
		bounds, end, s.stride = bounds.Union(own), b.End(), max(s.stride, b.layout.Stride)
		report(end)
	}
	if faults, _ := s.faultsSoFar(); end == 0 && len(faults) > 0 {
		return nil, errors.New(faults[0].Words)
	}
	if taken.claims = []geom.Box{bounds}; s.rows < 0 {
		s.rows = end
	}
	return taken, nil
}

func (s *sample) keep(isKept func(row int) bool, stride int) {
	kept := 0
	for i, row := range s.rows {
		if isKept(row) {
			copy(s.records[kept*stride:], s.records[i*stride:][:stride])
			copy(s.points[3*kept:], s.points[3*i:][:3])
			s.rows[kept] = row
			kept++
		}
	}
	s.records, s.points, s.rows = s.records[:kept*stride], s.points[:3*kept], s.rows[:kept]
}

// extent returns where the points lie, apart from strays, and whether the claims vouch for that.
// If the sample shows that more than mostStrays of all rows are far off, those are no strays.
func (s *sample) extent(rows, mostStrays int) (box geom.Box, isSure bool) {
	near, far := grown(s.core(), reach), 0
	box, all := geom.EmptyBox(), geom.EmptyBox()
	for point := range slices.Chunk(s.points, 3) {
		switch p := geom.Vec3(point); {
		case holds(box, p):
		case holds(near, p):
			box = box.Extend(p)
		case p.IsFinite():
			all, far = all.Extend(p), far+1
		}
	}
	if box.IsEmpty() || far > 4 && far*rows > mostStrays/4*len(s.points)/3 {
		box = box.Union(all)
		near = grown(box, reach)
	}
	isSure = true
	for _, claim := range s.claims {
		if claim != record.Everywhere && !claim.IsEmpty() && (box.IsEmpty() || holdsBox(near, claim)) {
			box = box.Union(claim)
		} else {
			isSure = false
		}
	}
	return box, isSure
}

// isShuffled reports whether the first few points lie all over the extent.
func (s *sample) isShuffled(extent geom.Box) bool {
	const few = 64
	first, _ := geom.NewCloud(s.points[:min(len(s.points), 3*few)]).Bounds()
	return first.Size()[0] > extent.Size()[0]/2 && first.Size()[1] > extent.Size()[1]/2
}

func (s *sample) core() geom.Box {
	var axes [3][]float64
	for at, step := 0, 3*(len(s.points)/3/corePoints|1); at < len(s.points); at += step {
		if p := geom.Vec3(s.points[at:]); p.IsFinite() {
			axes[0], axes[1], axes[2] = append(axes[0], p[0]), append(axes[1], p[1]), append(axes[2], p[2])
		}
	}
	core := geom.EmptyBox()
	for axis, values := range axes {
		if slices.Sort(values); len(values) > 0 {
			trimmed := len(values)/1000 + min(3, len(values)/100)
			core.Min[axis], core.Max[axis] = values[trimmed], values[len(values)-1-trimmed]
		}
	}
	return core
}

// grown returns a box that is wider on each side by a share of its longest edge.
func grown(box geom.Box, share float64) geom.Box {
	if box.IsEmpty() {
		return box
	}
	size := box.Size()
	by := min(share*slices.Max(size[:]), math.MaxFloat64)
	return geom.Box{Min: box.Min.Sub(geom.Vec3{by, by, by}), Max: box.Max.Add(geom.Vec3{by, by, by})}
}

func holds(box geom.Box, p geom.Vec3) bool {
	return p[0] >= box.Min[0] && p[0] <= box.Max[0] && p[1] >= box.Min[1] && p[1] <= box.Max[1] && p[2] >= box.Min[2] && p[2] <= box.Max[2]
}
