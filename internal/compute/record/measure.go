package record

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Extent says how many points a source has, and where they lie.
type Extent struct {
	Points, Finite int
	// Min and Max have a value for each dimension. They are nil without a finite point.
	Min, Max []float64
}

// Box returns that of the first three dimensions.
func (e Extent) Box() (box geom.Box) {
	if e.Min == nil {
		return geom.EmptyBox()
	}
	copy(box.Min[:], e.Min)
	copy(box.Max[:], e.Max)
	return box
}

// Add takes in other points. It may keep their slices.
func (e *Extent) Add(other Extent) {
	e.Points, e.Finite = e.Points+other.Points, e.Finite+other.Finite
	if e.Min == nil {
		e.Min, e.Max = other.Min, other.Max
	}
	for axis := range other.Min {
		e.Min[axis], e.Max[axis] = min(e.Min[axis], other.Min[axis]), max(e.Max[axis], other.Max[axis])
	}
}

// Measure makes a pass over the coordinates alone, on all cores. Schema is the source's.
func Measure(ctx context.Context, src geom.Source, schema *geom.Cloud) (whole Extent, err error) {
	for run, err := range RunsOf(ctx, src, Colors) {
		var own Extent
		if err == nil {
			own, err = run.measure(ctx, schema)
		}
		if err != nil {
			return Extent{}, err
		}
		whole.Add(own)
	}
	return whole, nil
}

func (r Run) measure(ctx context.Context, schema *geom.Cloud) (whole Extent, err error) {
	var parts []Extent
	if r.Piece != nil {
		parts, err = measurePiece(ctx, r.Piece)
	} else {
		parts, err = measureRecords(ctx, r, schema)
	}
	for _, part := range parts {
		whole.Add(part)
	}
	return whole, err
}

func measurePiece(ctx context.Context, piece *geom.Cloud) ([]Extent, error) {
	const rows = taskBytes / 16
	points, parts := &geom.Cloud{Points: piece.Points}, make([]Extent, parallel.Blocks(piece.Len(), rows))
	return parts, parallel.For(ctx, piece.Len(), rows, func(block, start, end int) { parts[block] = ExtentOf(Cut(points, start, end)) })
}

func measureRecords(ctx context.Context, run Run, schema *geom.Cloud) ([]Extent, error) {
	type scratch struct {
		records []byte
		cloud   *geom.Cloud
	}
	stride := run.Layout.Stride
	size := min(run.Rows, max(2, taskBytes/stride))
	scratches := sync.Pool{New: func() any { return &scratch{make([]byte, size*stride), Make(&geom.Cloud{Points: schema.Points}, size)} }}
	parts, failures := make([]Extent, parallel.Blocks(run.Rows, size)), make([]error, parallel.Blocks(run.Rows, size))
	offset, isScaled := run.Layout.scaledCoordinates()
	err := parallel.For(ctx, run.Rows, size, func(block, start, end int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		records := s.records[:(end-start)*stride]
		if _, failures[block] = run.Records.ReadAt(records, int64(start)*int64(stride)); failures[block] != nil {
			return
		}
		if isScaled && end-start > 2 {
			records = keepCorners(records, offset, stride)
		}
		run.Layout.Decode([]geom.Array{s.cloud.Points}, 0, records)
		if parts[block] = ExtentOf(Cut(s.cloud, 0, len(records)/stride)); isScaled {
			parts[block].Points, parts[block].Finite = end-start, end-start
		}
	})
	return parts, cmp.Or(err, cmp.Or(failures...))
}

// scaledCoordinates finds x, y and z if they are three int32 side by side that stand for finite numbers, as in LAS.
func (l *Layout) scaledCoordinates() (offset int, ok bool) {
	axis := 0
	for _, s := range l.Slots {
		if s.Array != Points {
			continue
		}
		if axis == 0 {
			offset = s.Offset
		}
		isFinite := math.Abs(s.Scale)*(1<<31)+math.Abs(s.Bias) < math.MaxFloat32
		if s.Type != Int32 || s.BigEndian || !isFinite || s.Offset != offset+4*axis {
			return 0, false
		}
		axis += s.Count
	}
	return offset, axis == 3
}

// keepCorners leaves two records, with the least and the greatest stored coordinates. Scaling keeps their order or
// reverses it, so only these need decoding.
func keepCorners(records []byte, offset, stride int) []byte {
	le := binary.LittleEndian
	var lowX, lowY, lowZ, highX, highY, highZ int32 = math.MaxInt32, math.MaxInt32, math.MaxInt32, math.MinInt32, math.MinInt32, math.MinInt32
	for at := offset; at < len(records); at += stride {
		xyz := (*[12]byte)(records[at:])
		x, y, z := int32(le.Uint32(xyz[0:])), int32(le.Uint32(xyz[4:])), int32(le.Uint32(xyz[8:]))
		lowX, lowY, lowZ, highX, highY, highZ = min(lowX, x), min(lowY, y), min(lowZ, z), max(highX, x), max(highY, y), max(highZ, z)
	}
	for i, value := range [...]int32{lowX, lowY, lowZ, highX, highY, highZ} {
		le.PutUint32(records[offset+i/3*stride+i%3*4:], uint32(value))
	}
	return records[:2*stride]
}

// ExtentOf measures a cloud that is in memory.
func ExtentOf(cloud *geom.Cloud) Extent {
	extent, dims := Extent{Points: cloud.Len()}, cloud.Dims()
	if dims <= 3 {
		var box geom.Box
		if box, extent.Finite = cloud.Bounds(); extent.Finite > 0 {
			extent.Min, extent.Max = box.Min[:dims], box.Max[:dims]
		}
		return extent
	}
	switch values := cloud.Points.Data.(type) {
	case []float32:
		extendByRows(&extent, values, dims)
	case []float64:
		extendByRows(&extent, values, dims)
	}
	return extent
}

// extendByRows serves more dimensions than a geom.Box has.
func extendByRows[T float32 | float64](extent *Extent, values []T, dims int) {
	notFinite := func(value T) bool { return !(math.Abs(float64(value)) <= math.MaxFloat64) }
	for point := range slices.Chunk(values, dims) {
		if slices.ContainsFunc(point, notFinite) {
			continue
		}
		if extent.Finite++; extent.Min == nil {
			extent.Min, extent.Max = slices.Repeat([]float64{math.Inf(1)}, dims), slices.Repeat([]float64{math.Inf(-1)}, dims)
		}
		for axis, value := range point {
			extent.Min[axis], extent.Max[axis] = min(extent.Min[axis], float64(value)), max(extent.Max[axis], float64(value))
		}
	}
}

// Float32Error returns the furthest that a finite point of a cloud moves if it is rounded to float32: in all, and in
// x and y alone.
func Float32Error(cloud *geom.Cloud) (whole, across float64) {
	for row := range cloud.Len() {
		p := cloud.Point(row)
		if off := p.Sub(geom.Vec3{float64(float32(p[0])), float64(float32(p[1])), float64(float32(p[2]))}); !math.IsNaN(off.Dot(off)) {
			whole, across = max(whole, off.Dot(off)), max(across, off[0]*off[0]+off[1]*off[1])
		}
	}
	return math.Sqrt(whole), math.Sqrt(across)
}
