package workload

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

const (
	// graze, in cells, is how near to a voxel's surface a float32 ray may pass and count as either hit or miss.
	graze = 0.01
	// marchEvery picks the rays that are marched cell by cell. It is prime, so that they cover all columns.
	marchEvery = 7
)

// denseGrid holds one bit for each cell of the terrain's range: the plainest structure that can judge the sparse one.
type denseGrid struct {
	lattice[float32]
	voxels   *geom.Voxels
	occupied []uint64
}

// checkGrid proves that voxels are the terrain's occupied cells with their counts.
func checkGrid(input *geom.Cloud, voxels *geom.Voxels) (*denseGrid, error) {
	g := &denseGrid{lattice: terrainJob.lattice(), voxels: voxels}
	keys, err := g.orderedKeys(voxels.Index)
	if err != nil {
		return nil, err
	}
	g.occupied = make([]uint64, g.extent[0]*g.extent[1]*g.extent[2]/64+1)
	for _, key := range keys {
		g.occupied[key/64] |= 1 << (key % 64)
	}
	rows, rowOf := g.rows()
	counts := make([]uint32, rows)
	for p := range slices.Chunk(input.Points.Data.([]float32), 3) {
		key := g.pointKey(p)
		if !g.has(key) {
			return nil, fmt.Errorf("no voxel holds point %v", p)
		}
		counts[rowOf(key)]++
	}
	if slices.Contains(counts, 0) || !slices.Equal(counts, voxels.Counts) {
		return nil, errors.New("a voxel is empty or its count is not that of its points")
	}
	return g, nil
}

// rows numbers the occupied cells in the order of their keys.
func (g *denseGrid) rows() (count int, rowOf func(key int64) int) {
	before := make([]int, len(g.occupied))
	for word, mask := range g.occupied {
		before[word] = count
		count += bits.OnesCount64(mask)
	}
	return count, func(key int64) int { return before[key/64] + bits.OnesCount64(g.occupied[key/64]&(1<<(key%64)-1)) }
}

func (g *denseGrid) has(key int64) bool {
	return key != outside && g.occupied[key/64]&(1<<(key%64)) != 0
}

// checkHits requires every hit to lie on the voxel that it names, and the marched rays to pass through no voxel
// before their hit. It returns the number of hits.
func (g *denseGrid) checkHits(camera geom.Camera, hits *raycast.Hits) (int, error) {
	if rays := camera.Width * camera.Height; len(hits.T) != rays || len(hits.PrimitiveIDs) != rays {
		return 0, fmt.Errorf("%d answers for %d rays", len(hits.T), rays)
	}
	origin, unprojection := camera.Eye.Scale(1/terrainVoxel), camera.Unprojection()
	count := summarize(hits.T, func(t float32) bool { return !math.IsInf(float64(t), 1) }).Found
	return count, checkEach(len(hits.T), func(ray int) error {
		pixel := geom.Vec3{float64(ray%camera.Width) + 0.5, float64(ray/camera.Width) + 0.5, 1}
		direction, t := unprojection.Apply(pixel).Scale(1/terrainVoxel), float64(hits.T[ray])
		if !math.IsInf(t, 1) {
			row := int(hits.PrimitiveIDs[ray])
			if row >= g.voxels.Len() || !(math.Abs(depthIn(g.voxels.Index[3*row:], origin.Add(direction.Scale(t)))) <= graze) {
				return fmt.Errorf("ray %d ends at t = %g, which is not on voxel %d", ray, t, row)
			}
		}
		if ray%marchEvery == 0 && g.isBlocked(origin, direction, t) {
			return fmt.Errorf("ray %d passes through a voxel before t = %g", ray, t)
		}
		return nil
	})
}

// isBlocked reports whether a ray, in cell units, passes well inside an occupied cell before end.
func (g *denseGrid) isBlocked(origin, direction geom.Vec3, end float64) bool {
	var t float64
	for axis := range 3 {
		a, b := -origin[axis]/direction[axis], (float64(g.extent[axis])-origin[axis])/direction[axis]
		t, end = max(t, min(a, b)), min(end, max(a, b))
	}
	var cell, step [3]int32
	var leave geom.Vec3
	for axis := range 3 {
		cell[axis] = int32(math.Floor(origin[axis] + t*direction[axis]))
		step[axis] = int32(math.Copysign(1, direction[axis]))
		leave[axis] = (float64(cell[axis]+max(step[axis], 0)) - origin[axis]) / direction[axis]
	}
	for t < end {
		next := min(leave[0], leave[1], leave[2])
		if g.has(g.cellKey(cell[:])) && depthIn(cell[:], origin.Add(direction.Scale((t+min(next, end))/2))) > graze {
			return true
		}
		for axis := range 3 {
			if leave[axis] == next {
				cell[axis] += step[axis]
				leave[axis] += 1 / math.Abs(direction[axis])
			}
		}
		t = next
	}
	return false
}

// depthIn returns how far p lies inside a cell; it is negative outside.
func depthIn(cell []int32, p geom.Vec3) float64 {
	var fromCenter float64
	for axis := range 3 {
		fromCenter = max(fromCenter, math.Abs(p[axis]-float64(cell[axis])-0.5))
	}
	return 0.5 - fromCenter
}
