package workload

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
)

const (
	terrainSide   = 1000
	terrainHeight = 50
	terrainVoxel  = 0.5
)

var terrainJob = voxelizeJob[float32]{
	size: geom.Vec3{terrainVoxel, terrainVoxel, terrainVoxel},
	box:  geom.Box{Max: geom.Vec3{terrainSide, terrainSide, terrainHeight}},
}

// terrain scatters points, in random order, over rolling hills one unit thick.
func terrain(count int) *geom.Cloud {
	// Each chunk has its own random stream, so that the result does not depend on the number of cores.
	const chunkPoints = 1 << 20
	xyz := make([]float32, 3*count)
	var group sync.WaitGroup
	for stream, chunk := range slices.Collect(slices.Chunk(xyz, 3*chunkPoints)) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(stream)))
			for p := range slices.Chunk(chunk, 3) {
				p[0], p[1] = terrainSide*random.Float32(), terrainSide*random.Float32()
				p[2] = float32(25 + 20*math.Sin(float64(p[0])/50)*math.Cos(float64(p[1])/70) + random.Float64() - 0.5)
			}
		})
	}
	group.Wait()
	return geom.NewCloud(xyz)
}
