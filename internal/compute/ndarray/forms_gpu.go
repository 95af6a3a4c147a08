package ndarray

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (c *Calc) mapGPU(op Op, a, b, out Array, w walk) {
	params := []uint32{uint32(out.Len()), uint32(op), uint32(len(w.axes)), uint32(w.offset)}
	for _, s := range w.axes {
		params = append(params, uint32(s.length), uint32(s.a), uint32(s.b), 0)
	}
	c.launch(a.Type.kernel(mapKernel), out.Len(), params, gpu.Arrays{"left": a.buffer, "right": b.buffer, "results": out.buffer})
}

func (c *Calc) castGPU(a, out Array) {
	c.launch(castKernel, out.Len(), []uint32{uint32(out.Len()), uint32(a.Type), uint32(out.Type)},
		gpu.Arrays{"source": a.buffer, "results": out.buffer})
}

func (c *Calc) foldGPU(f fold) {
	arrays := gpu.Arrays{"source": f.in.buffer, "results": f.out.buffer, "source_places": f.inPlaces.buffer, "places": f.outPlaces.buffer}
	placed := uint32(1)
	if f.inPlaces.buffer == nil {
		placed, arrays["source_places"] = 0, c.job.Alloc(0)
	}
	if f.outPlaces.buffer == nil {
		arrays["places"] = c.job.Alloc(0)
	}
	c.launch(f.in.Type.kernel(foldKernel), f.out.Len(),
		[]uint32{uint32(f.out.Len()), uint32(f.op), uint32(f.length), uint32(f.parts), uint32(f.inner), placed}, arrays)
}

func (c *Calc) matMulGPU(a, b, out Array, span int) {
	c.launch(a.Type.kernel(matmulKernel), out.Len(),
		[]uint32{uint32(out.Len()), uint32(a.Shape[0]), uint32(a.Shape[1]), uint32(product(b.Shape[1:])), uint32(span)},
		gpu.Arrays{"left": a.buffer, "right": b.buffer, "results": out.buffer})
}

func (c *Calc) markedGPU(mask Array) Array {
	n := mask.Len()
	marks := c.job.Alloc(4 * (n + 1))
	c.job.Copy(marks, 0, mask.buffer, 4*n)
	positions, count, err := prim.ListMarked(c.job, marks, n)
	c.fail(err)
	return Array{Type: Uint32, Shape: []int{count}, buffer: positions}
}

func (a Array) rowWords() int { return product(a.Shape[1:]) * types[a.Type].words }

func (c *Calc) rowsGPU(a, rows, out Array) {
	prim.Gather{Source: a.buffer, Rows: rows.buffer, Len: rows.Len(), Width: a.rowWords()}.Into(c.job, out.buffer)
}

// scatterGPU lets the updates compete for each row, and then gathers the winners, so that no row mixes two.
func (c *Calc) scatterGPU(a, rows, updates, out Array) {
	n, width := a.Shape[0], a.rowWords()
	c.job.Copy(out.buffer, 0, a.buffer, 4*n*width)
	if rows.Len() == 0 {
		return
	}
	winners, claimed := c.job.Zeros(4*n), c.job.Zeros(4*n)
	c.launch(claimKernel, rows.Len(), uint32(rows.Len()), gpu.Arrays{"rows": rows.buffer, "winners": winners, "claimed": claimed})
	prim.Gather{Source: updates.buffer, Rows: winners, Len: n, Width: width, Tags: claimed, Tag: 1}.Into(c.job, out.buffer)
}
