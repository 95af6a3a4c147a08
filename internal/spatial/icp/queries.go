package icp

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// queryWidth is the values of a point with its normal.
const queryWidth = 6

// readSample sets the problem's sample from its points, and from their normals on the device.
func (p *problem) readSample(ctx context.Context, points []float32) (err error) {
	first, rows := p.item(sourceSample)
	var normals []float32
	if g := p.dev.GPU; g == nil {
		normals = p.normals.Host[3*first:]
	} else {
		normals = take[float32](p.scratch, 3*rows)
		err = g.Run(ctx, func(j *gpu.Job) error { return j.Read(gpu.Into(normals, p.normals.Buffer).From(3 * first)) })
	}
	p.sample = take[float32](p.scratch, queryWidth*rows)
	for row := range rows {
		point, normal := points[3*(first+row):][:3], normals[3*row:][:3]
		*(*[queryWidth]float32)(p.sample[queryWidth*row:]) = [...]float32{point[0], point[1], point[2], normal[0], normal[1], normal[2]}
	}
	p.rarities = raritiesOf(p.sample)
	return err
}

// raritiesOf returns, for each query, how much it adds to the direction that the fewest normals have.
func raritiesOf(queries []float32) []float64 {
	rarities := make([]float64, len(queries)/queryWidth)
	floor := 1e-3 * float64(len(rarities))
	s := symmetric{floor, floor, floor}
	products := func(i int) (xx, yy, zz, xy, xz, yz float64) {
		x, y, z := float64(queries[queryWidth*i+3]), float64(queries[queryWidth*i+4]), float64(queries[queryWidth*i+5])
		return x * x, y * y, z * z, x * y, x * z, y * z
	}
	for i := range rarities {
		xx, yy, zz, xy, xz, yz := products(i)
		s[0], s[1], s[2], s[3], s[4], s[5] = s[0]+xx, s[1]+yy, s[2]+zz, s[3]+xy, s[4]+xz, s[5]+yz
	}
	m := geom.Mat3{{s[0], s[3], s[4]}, {s[3], s[1], s[5]}, {s[4], s[5], s[2]}}.Inverse()
	for i := range rarities {
		xx, yy, zz, xy, xz, yz := products(i)
		rarities[i] = m[0][0]*xx + m[1][1]*yy + m[2][2]*zz + 2*(m[0][1]*xy+m[0][2]*xz+m[1][2]*yz)
	}
	return rarities
}

// telling returns at most so many of the sample, and favours rare normals. A few walls or trees are all that holds a
// flat scene (Rusinkiewicz and Levoy, "Efficient Variants of the ICP Algorithm", 2001).
func (p *problem) telling(count int) (queries []float32) {
	if len(p.rarities) <= count {
		return p.sample
	}
	queries = make([]float32, 0, queryWidth*count)
	for _, i := range pick(p.rarities, count) {
		queries = append(queries, p.sample[queryWidth*i:][:queryWidth]...)
	}
	if len(queries) == 0 {
		return p.sample[:queryWidth*count]
	}
	return queries
}

// evenly returns at most so many of the sample, at equal steps.
func (p *problem) evenly(count int) (queries []float32) {
	queries = make([]float32, 0, queryWidth*count)
	for at := 0; at < len(p.sample); at += queryWidth * parallel.Blocks(len(p.rarities), count) {
		queries = append(queries, p.sample[at:][:queryWidth]...)
	}
	return queries
}
