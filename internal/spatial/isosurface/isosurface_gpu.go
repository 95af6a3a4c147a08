package isosurface

import (
	"context"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// marchParams mirrors wgsl/lib/isosurface.wgsl.
type marchParams struct {
	Level, MinWeight float32
	ColoredInside    uint32
}

// caseWords hold a case's number of triangles, and then each of them.
const caseWords = 6

var packedCases = sync.OnceValue(func() []uint32 {
	words := make([]uint32, 256*caseWords)
	for inside, edges := range cases() {
		row := words[inside*caseWords:][:caseWords]
		row[0] = uint32(len(edges) / 3)
		for i, e := range edges {
			row[1+i/3] |= uint32(e) << (i % 3 * edgeBits)
		}
	}
	return words
})

// extractGPU makes two round trips: one for the tallies, and one for the mesh. A vertex comes back as a crossing, which
// the host places in float64.
func (m *march) extractGPU(ctx context.Context) error {
	blocks := len(m.around)
	tallies := make([]tally, blocks)
	var crossings []crossing
	params := marchParams{Level: m.Level, MinWeight: m.MinWeight, ColoredInside: uint32(bit(m.ColoredInside))}
	if err := m.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("classify cubes")
		arrays := gpu.Arrays{
			"around": gpu.Upload(j, device.Reinterpret[uint32](m.around)), "cases": gpu.Upload(j, packedCases()),
			"values": m.Values.Buffer, "weights": m.Weights.Buffer,
			"cuts": j.Alloc(4 * tsdf.Samples * blocks), "tallies": j.Alloc(4 * blocks),
		}
		j.Launch(classifyKernel.With("WEIGHTED", m.weighted), blocks, &params, arrays.For(classifyKernel))
		if err := gpu.Download(j, tallies, arrays["tallies"]); err != nil {
			return err
		}
		if err := m.allot(tallies); err != nil || m.mesh.Len() == 0 {
			return err
		}

		j.Stage("make triangles")
		crossings = make([]crossing, m.mesh.Vertices.Len())
		arrays["starts"] = gpu.Upload(j, device.Reinterpret[uint32](m.starts))
		arrays["crossings"], arrays["triangles"] = j.Alloc(4*len(crossings)), j.Alloc(4*len(m.mesh.Triangles))
		results := []gpu.Readback{gpu.Into(crossings, arrays["crossings"]), gpu.Into(m.mesh.Triangles, arrays["triangles"])}
		if m.colored {
			arrays["colors"], arrays["vertex_colors"] = m.Colors.Buffer, j.Alloc(12*len(crossings))
			results = append(results, gpu.Into(m.mesh.Vertices.Colors, arrays["vertex_colors"]))
		}
		j.Launch(verticesKernel.With("COLORED", m.colored), blocks, &params, arrays.For(verticesKernel))
		j.Launch(trianglesKernel, blocks, &params, arrays.For(trianglesKernel))
		return j.Read(results...)
	}); err != nil {
		return err
	}
	parallel.Burst(parallel.Blocks(blocks, blocksAtATime), func(share int) {
		for i := share * blocksAtATime; i < min(blocks, (share+1)*blocksAtATime); i++ {
			block := m.around[i][itself]
			first := int(m.starts[block].vertex)
			for offset, c := range crossings[first:][:tallies[i].vertices()] {
				m.place(first+offset, m.Blocks[block], c)
			}
		}
	})
	return nil
}
