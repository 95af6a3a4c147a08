package icp

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// MostPoints of each cloud take part.
	MostPoints = 1 << 21
	// pointBytes is what a point of each cloud takes of a budget, with the index and the room to build it.
	pointBytes = 400
)

// roomFor returns how many points of each cloud to keep.
func roomFor(dev *device.Device) int {
	room := dev.HostBudget()
	if dev.GPU != nil {
		room = min(room, dev.GPU.Usable())
	}
	return int(min(MostPoints, max(sourceSamples, room/pointBytes)))
}

// gather returns the measured points of a cloud that accept takes, as that leaves them. If they are more than most,
// each has the same chance, and the choice does not depend on how the cloud is cut into blocks.
func gather(ctx context.Context, c *outofcore.Cloud, most int, accept func(geom.Vec3) (geom.Vec3, bool)) (kept []geom.Vec3, isThinned bool, err error) {
	live, err := filter.OnlyWithoutWithheld(ctx, c, record.Points+1)
	if err != nil {
		return nil, false, err
	}
	defer live.Close()
	var sensor geom.Vec3
	if v := c.Schema.Viewpoint; v != nil && v.Coordinates != geom.SensorCoordinates {
		sensor = v.Pose.Position
	}
	kept = make([]geom.Vec3, 0, min(most, max(c.Len(), 0)))
	random, seen := rand.NewPCG(1, 2), uint64(0)
	err = live.Each(ctx, 0, func(block *device.Cloud) error {
		host, err := block.View(ctx)
		if err != nil {
			return err
		}
		eachPoint(host, func(p geom.Vec3) {
			if p[0]*0+p[1]*0+p[2]*0 != 0 || p == (geom.Vec3{}) || p == sensor {
				return
			}
			p, ok := accept(p)
			if !ok {
				return
			}
			if seen++; len(kept) < most {
				kept = append(kept, p)
			} else if at := random.Uint64() % seen; at < uint64(most) {
				kept[at] = p
			}
		})
		return nil
	})
	return kept, seen > uint64(most), err
}

func eachPoint(c *geom.Cloud, use func(geom.Vec3)) {
	switch xyz := c.Points.Data.(type) {
	case []float32:
		for p := range slices.Chunk(xyz, 3) {
			use(geom.Vec3{float64(p[0]), float64(p[1]), float64(p[2])})
		}
	case []float64:
		for p := range slices.Chunk(xyz, 3) {
			use(geom.Vec3(p))
		}
	}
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

// bulkOf returns the box around points, but for strays: it reaches no further from nearly all of them than they span.
func bulkOf(points []geom.Vec3) geom.Box {
	sample := draw(points, 512, 1)
	var core geom.Box
	values := make([]float64, len(sample))
	for axis := range 3 {
		for i, p := range sample {
			values[i] = p[axis]
		}
		slices.Sort(values)
		core.Min[axis], core.Max[axis] = values[len(values)/50], values[len(values)-1-len(values)/50]
	}
	bulk, limit := core, grown(core, 2*diagonal(core))
	for _, p := range draw(points, 4096, 2) {
		if holds(limit, p) {
			bulk = bulk.Union(geom.Box{Min: p, Max: p})
		}
	}
	return bulk
}

func diagonal(b geom.Box) float64 { return b.Max.Sub(b.Min).Length() }

func grown(b geom.Box, by float64) geom.Box {
	return geom.Box{Min: b.Min.Sub(geom.Vec3{by, by, by}), Max: b.Max.Add(geom.Vec3{by, by, by})}
}

func holds(b geom.Box, p geom.Vec3) bool {
	return p[0] >= b.Min[0] && p[0] <= b.Max[0] && p[1] >= b.Min[1] && p[1] <= b.Max[1] && p[2] >= b.Min[2] && p[2] <= b.Max[2]
}

func intersection(a, b geom.Box) geom.Box {
	for axis := range 3 {
		a.Min[axis], a.Max[axis] = max(a.Min[axis], b.Min[axis]), min(a.Max[axis], b.Max[axis])
	}
	return a
}

// within returns the points in a box, which may be the given slice.
func within(points []geom.Vec3, box geom.Box) []geom.Vec3 {
	isOutside := func(p geom.Vec3) bool { return !holds(box, p) }
	if !slices.ContainsFunc(points, isOutside) {
		return points
	}
	return slices.DeleteFunc(slices.Clone(points), isOutside)
}
