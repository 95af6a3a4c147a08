package filter

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

func (f *filter) rowsGPU(ctx context.Context, block *device.Cloud, first int) (rows *device.Column, err error) {
	if err := block.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("filter")
		r := recorder{j, block, f.areaOnGPU, first}
		marks := r.newMarks()
		r.mark(marks, f.condition, replace)
		listed, count, err := prim.ListMarked(j, marks, block.Len)
		rows = device.KeepColumn(j, block.Device, listed, record.Uint32, count, 1)
		return err
	}); err != nil {
		return nil, err
	}
	return rows, nil
}

// recorder launches a kernel for each node of a condition, over a block whose first row is given.
type recorder struct {
	job   *gpu.Job
	block *device.Cloud
	area  *polygons.OnGPU
	first int
}

// operand is where a value lies. If it is calculated, its user frees the buffer.
type operand struct {
	fieldParams
	buffer       *gpu.Buffer
	isCalculated bool
}

// fieldParams mirrors wgsl/lib/operand.wgsl.
type fieldParams struct{ Width, Component, Bytes, Kind, Bit, _, _, _ uint32 }

// marksParams mirrors wgsl/lib/marks.wgsl.
type marksParams struct {
	Count      uint32
	Join       join
	Negated, _ uint32
}

func (r recorder) newMarks() *gpu.Buffer { return r.job.Alloc(4 * (r.block.Len + 1)) }

func (r recorder) launch(kernel gpu.Kernel, params any, arrays gpu.Arrays) {
	r.job.Launch(kernel, gpu.Groups(r.block.Len, gpu.Threads), params, arrays)
}

func (r recorder) mark(marks *gpu.Buffer, c *condition, how join) {
	target := marksParams{Count: uint32(r.block.Len), Join: how, Negated: uint32(oneIf(c.isNegated))}
	switch c.kind {
	case inRange:
		r.markRange(marks, target, r.operand(c.value), c.low, c.high)
	case inPolygons:
		r.area.Contains(r.job, r.block.Columns[record.Points], marks)
	case everyNth:
		r.launch(everyKernel, struct {
			marksParams
			First, Step, _, _ uint32
		}{marksParams: target, First: uint32(min(firstNth(r.first, c.n), r.block.Len)), Step: uint32(min(c.n, r.block.Len))}, gpu.Arrays{"marks": marks})
	case allOf, anyOf:
		if how != replace && how != c.join() {
			own := r.newMarks()
			r.mark(own, c, replace)
			target.Negated = 0
			r.markRange(marks, target, operand{fieldParams{Width: 1, Bytes: 4, Kind: 'u'}, own, true}, 1, 1)
			return
		}
		for _, part := range c.parts {
			r.mark(marks, part, how)
			how = c.join()
		}
	}
}

func (r recorder) markRange(marks *gpu.Buffer, target marksParams, o operand, low, high uint64) {
	always, ifNegative := keyFlips(record.TypeOf(byte(o.Kind), int(o.Bytes)))
	r.launch(rangeKernel, struct {
		marksParams
		fieldParams
		Always, IfNegative, Low, High uint64
	}{target, o.fieldParams, always, ifNegative, low, high}, gpu.Arrays{"values": o.buffer, "marks": marks})
	r.free(o)
}

func (r recorder) free(operands ...operand) {
	for _, o := range operands {
		if o.isCalculated {
			r.job.Free(o.buffer)
		}
	}
}

func (r recorder) operand(v *value) operand {
	switch v.kind {
	case constantValue: // A kernel needs some buffer.
		return operand{buffer: r.block.Columns[record.Points].Buffer}
	case fieldValue:
		column := r.block.Columns[v.array]
		return operand{buffer: column.Buffer, fieldParams: fieldParams{
			Width: uint32(column.Width), Component: uint32(v.component), Bytes: uint32(v.stored.Size()), Kind: uint32(v.stored.Kind()), Bit: uint32(v.bit),
		}}
	}
	var left, right operand
	if v.left.size >= v.right.size { // With the larger side first, few results wait at a time.
		left, right = r.operand(v.left), r.operand(v.right)
	} else {
		right, left = r.operand(v.right), r.operand(v.left)
	}
	results := r.job.Alloc(8 * r.block.Len)
	r.launch(calculateKernel, struct {
		Left, Right             fieldParams
		LeftNumber, RightNumber float64
		Count                   uint32
		Operator                operator
		_                       uint64
	}{Left: left.fieldParams, Right: right.fieldParams, LeftNumber: v.left.number, RightNumber: v.right.number, Count: uint32(r.block.Len), Operator: v.operator},
		gpu.Arrays{"left": left.buffer, "right": right.buffer, "results": results})
	r.free(left, right)
	return operand{fieldParams{Width: 1, Bytes: 8, Kind: 'f'}, results, true}
}
