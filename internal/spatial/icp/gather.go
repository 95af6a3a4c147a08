package icp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// MostPoints of each cloud take part.
	MostPoints = 1 << 21
	// pointBytes is what a point of each cloud takes of a budget, with the index and the room to build it.
	pointBytes = 400
	// Points are read in blocks, of which each core takes so many at a time.
	blockRows, coreRows = 1 << 17, 1 << 11
)

// roomFor returns how many points of each cloud to keep.
func roomFor(dev *device.Device) int {
	room := dev.HostBudget()
	if dev.GPU != nil {
		room = min(room, dev.GPU.Usable())
	}
	return int(min(MostPoints, max(sourceSamples, room/pointBytes)))
}

// A gathering collects the measured points of a cloud that a motion takes into a box. If they are more than most, each
// has the same chance, and the choice does not depend on how the cloud is cut into blocks.
type gathering struct {
	motion geom.Affine
	box    geom.Box
	most   int

	points           []geom.Vec3
	measured, inside uint64
	random           rand.PCG
}

var everywhere = grown(geom.Box{}, math.MaxFloat64)

// sparePoints serve one alignment after another. For a LiDAR's sweeps, new memory takes as long as filling it does.
var sparePoints = sync.Pool{New: func() any { return new([]geom.Vec3) }}

// release ends the use of the points.
func (g *gathering) release() { sparePoints.Put(new(g.points)) }

func (g *gathering) isThinned() bool { return g.inside > uint64(g.most) }

func (g *gathering) read(ctx context.Context, c *outofcore.Cloud) error {
	live, err := filter.OnlyWithoutWithheld(ctx, c, record.Points+1)
	if err != nil {
		return err
	}
	defer live.Close()
	var sensor geom.Vec3
	if v := c.Schema.Viewpoint; v != nil && v.Coordinates != geom.SensorCoordinates {
		sensor = v.Pose.Position
	}
	g.points = slices.Grow((*sparePoints.Get().(*[]geom.Vec3))[:0], min(g.most+blockRows, max(c.Len(), 0)))
	g.random.Seed(1, 2)
	return live.Each(ctx, blockRows, func(block *device.Cloud) error {
		host, err := block.View(ctx)
		if err != nil {
			return err
		}
		switch xyz := host.Points.Data.(type) {
		case []float32:
			addPoints(g, xyz, &sensor)
		case []float64:
			addPoints(g, xyz, &sensor)
		}
		return nil
	})
}

// inStretches is for work on all cores that is too short to be worth cancelling.
func inStretches(n int, work func(start, end int)) {
	parallel.Do(parallel.Blocks(n, coreRows), func(i int) { work(i*coreRows, min(n, (i+1)*coreRows)) })
}

// addPoints moves them on all cores, into the room after those that it has, and then takes them in order.
func addPoints[T prim.Float](g *gathering, xyz []T, sensor *geom.Vec3) {
	n := len(xyz) / 3
	g.points = slices.Grow(g.points, n)
	room := g.points[len(g.points):][:n]
	inside, measured := make([][]geom.Vec3, parallel.Blocks(n, coreRows)), make([]int, parallel.Blocks(n, coreRows))
	inStretches(n, func(start, end int) {
		inside[start/coreRows], measured[start/coreRows] = moveInto(room[start:end], g, xyz[3*start:3*end], sensor)
	})
	for i, points := range inside {
		taken := min(len(points), g.most-len(g.points))
		g.points, g.inside, g.measured = append(g.points, points[:taken]...), g.inside+uint64(taken), g.measured+uint64(measured[i])
		for _, p := range points[taken:] {
			g.inside++
			if at := g.random.Uint64() % g.inside; at < uint64(g.most) {
				g.points[at] = p
			}
		}
	}
}

// moveInto spells out its vectors, which Go would keep in memory.
func moveInto[T prim.Float](room []geom.Vec3, g *gathering, xyz []T, sensor *geom.Vec3) (inside []geom.Vec3, measured int) {
	m, t, count := &g.motion.Linear, &g.motion.Translation, 0
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		x, y, z := float64(xyz[0]), float64(xyz[1]), float64(xyz[2])
		if x*0+y*0+z*0 != 0 || x == 0 && y == 0 && z == 0 || x == sensor[0] && y == sensor[1] && z == sensor[2] {
			continue
		}
		x, y, z = m[0][0]*x+m[0][1]*y+m[0][2]*z+t[0], m[1][0]*x+m[1][1]*y+m[1][2]*z+t[1], m[2][0]*x+m[2][1]*y+m[2][2]*z+t[2]
		if measured++; holds(&g.box, x, y, z) {
			p := &room[count]
			p[0], p[1], p[2] = x, y, z
			count++
		}
	}
	return room[:count], measured
}

// draw returns at most so many points, one at random from each of equal stretches, since scanners repeat themselves.
func draw(points []geom.Vec3, most int, seed uint64) []geom.Vec3 {
	if len(points) <= most {
		return points
	}
	drawn, random := make([]geom.Vec3, most), rand.NewPCG(seed, 2)
	for i := range drawn {
		first, end := int64(i)*int64(len(points))/int64(most), int64(i+1)*int64(len(points))/int64(most)
		drawn[i] = points[first+int64(random.Uint64()>>32)*(end-first)>>32]
	}
	return drawn
}
