package workload

import (
	"math"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
)

const (
	frameCount    = 64
	beams         = 64
	stepsPerSweep = 1875
)

var framesJob = voxelizeJob[float32]{
	size:      geom.Vec3{0.05, 0.05, 0.1},
	box:       geom.Box{Min: geom.Vec3{0, -40, -3}, Max: geom.Vec3{70.4, 40, 1}},
	maxPoints: new(5),
	maxVoxels: new(40_000),
}

// frames simulates sweeps of a spinning LiDAR on a car's roof, over flat ground and among walls at random distances.
func frames(count int) *geom.Cloud {
	const (
		sensorHeight            = 1.73
		lowestBeam, highestBeam = -24.8 * math.Pi / 180, 2 * math.Pi / 180
		stepsPerWall            = 25
		nearWall, farWall       = 5, 80
		rangeNoise              = 0.02
	)
	random := rand.New(rand.NewPCG(2, 0))
	xyz := make([]float32, 0, 3*count*beams*stepsPerSweep)
	splits := []int64{0}
	for range count {
		var wall float64
		for step := range stepsPerSweep {
			if step%stepsPerWall == 0 {
				wall = nearWall + (farWall-nearWall)*random.Float64()
			}
			left, ahead := math.Sincos(2 * math.Pi * float64(step) / stepsPerSweep)
			for beam := range beams {
				up, level := math.Sincos(lowestBeam + (highestBeam-lowestBeam)*float64(beam)/(beams-1))
				distance := wall / level
				if up < 0 {
					distance = min(distance, sensorHeight/-up)
				}
				p := geom.Vec3{level * ahead, level * left, up}.Scale(distance + rangeNoise*random.NormFloat64())
				xyz = append(xyz, float32(p[0]), float32(p[1]), float32(p[2]))
			}
		}
		splits = append(splits, int64(len(xyz)/3))
	}
	cloud := geom.NewCloud(xyz)
	cloud.RowSplits = splits
	return cloud
}
