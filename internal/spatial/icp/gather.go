package icp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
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
	blockRows, coreRows = 1 << 17, 1 << 10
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
	*scratch

	points           []geom.Vec3
	measured, inside uint64
	random           rand.PCG
}

var everywhere = grown(geom.Box{}, math.MaxFloat64)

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
	g.points = take[geom.Vec3](g.scratch, min(g.most+blockRows, max(c.Len(), 0)))[:0]
	g.random.Seed(1, 2)
	var fetched []byte
	return live.Each(ctx, blockRows, func(block *device.Cloud) error {
		column := block.Columns[record.Points]
		xyz, size := column.Bytes, block.Len*column.RowBytes()
		if on := block.Device.GPU; on != nil {
			if len(fetched) < size {
				fetched = take[byte](g.scratch, size)
			}
			xyz = fetched
			if err := on.Run(ctx, func(j *gpu.Job) error { return j.Read(gpu.BytesInto(xyz[:size], column.Buffer)) }); err != nil {
				return err
			}
		}
		if column.Type == record.Float32 {
			addPoints(g, device.Reinterpret[float32](xyz[:size]), &sensor)
		} else {
			addPoints(g, device.Reinterpret[float64](xyz[:size]), &sensor)
		}
		return nil
	})
}

// inStretches is for work on all cores that is too short to be worth cancelling.
func inStretches(n int, work func(start, end int)) {
	parallel.Burst(parallel.Blocks(n, coreRows), func(i int) { work(i*coreRows, min(n, (i+1)*coreRows)) })
}

// addPoints counts them and then moves them, on all cores, into the room after those that it has.
func addPoints[T prim.Float](g *gathering, xyz []T, sensor *geom.Vec3) {
	n := len(xyz) / 3
	inside, measured := make([]int, parallel.Blocks(n, coreRows)+1), make([]int, parallel.Blocks(n, coreRows))
	inStretches(n, func(start, end int) {
		inside[start/coreRows+1], measured[start/coreRows] = moveInto(nil, g, xyz[3*start:3*end], sensor)
	})
	for i, count := range measured {
		inside[i+1], g.measured = inside[i+1]+inside[i], g.measured+uint64(count)
	}
	g.points = slices.Grow(g.points, n)
	room := g.points[len(g.points):][:inside[len(measured)]]
	inStretches(n, func(start, end int) { moveInto(room[inside[start/coreRows]:], g, xyz[3*start:3*end], sensor) })

	taken := min(len(room), g.most-len(g.points))
	g.points, g.inside = g.points[:len(g.points)+taken], g.inside+uint64(taken)
	for _, p := range room[taken:] {
		g.inside++
		if at := g.random.Uint64() % g.inside; at < uint64(g.most) {
			g.points[at] = p
		}
	}
}

// moveInto only counts if room is nil. It spells out its vectors, which Go would keep in memory.
func moveInto[T prim.Float](room []geom.Vec3, g *gathering, xyz []T, sensor *geom.Vec3) (inside, measured int) {
	m, t := &g.motion.Linear, &g.motion.Translation
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		x, y, z := float64(xyz[0]), float64(xyz[1]), float64(xyz[2])
		if x*0+y*0+z*0 != 0 || x == 0 && y == 0 && z == 0 || x == sensor[0] && y == sensor[1] && z == sensor[2] {
			continue
		}
		x, y, z = m[0][0]*x+m[0][1]*y+m[0][2]*z+t[0], m[1][0]*x+m[1][1]*y+m[1][2]*z+t[1], m[2][0]*x+m[2][1]*y+m[2][2]*z+t[2]
		if measured++; holds(&g.box, x, y, z) {
			if room != nil {
				p := &room[inside]
				p[0], p[1], p[2] = x, y, z
			}
			inside++
		}
	}
	return inside, measured
}

// draw returns at most so many points, one at random from each of equal stretches, since scanners repeat themselves.
func (s *scratch) draw(points []geom.Vec3, most int, seed uint64) []geom.Vec3 {
	if len(points) <= most {
		return points
	}
	rows, random := take[uint32](s, most), rand.NewPCG(seed, 2)
	// Stretch i starts at i × len(points) ÷ most, which is followed without dividing.
	first, remainder, least, more := 0, 0, len(points)/most, len(points)%most
	for i := range rows {
		length := least
		if remainder += more; remainder >= most {
			length, remainder = length+1, remainder-most
		}
		rows[i] = uint32(first) + uint32(random.Uint64()>>32*uint64(length)>>32)
		first += length
	}
	return s.gather(points, rows)
}

func (s *scratch) gather(points []geom.Vec3, rows []uint32) []geom.Vec3 {
	gathered := take[geom.Vec3](s, len(rows))
	inStretches(len(rows), func(start, end int) {
		for i := start; i < end; i++ {
			gathered[i] = points[rows[i]]
		}
	})
	return gathered
}
