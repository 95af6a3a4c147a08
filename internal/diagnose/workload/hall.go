package workload

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// hall is a closed room with two rows of pillars, which a spinning LiDAR scans on its way down the middle.
type hall struct {
	scans, beams, columns int
	size                  float64 // bench/compare.py names that of fullHall too
}

var (
	fullHall  = hall{scans: 8, beams: 64, columns: 2048, size: 0.1}
	hallWalls = geom.Box{Min: geom.Vec3{-15.03, -10.04, -0.03}, Max: geom.Vec3{15.06, 10.07, 4.04}}
)

func hallPillars() (pillars []geom.Box) {
	for i := range 10 {
		corner := geom.Vec3{-10.57 + 5*float64(i/2), -5.56 + 10*float64(i%2), -1}
		pillars = append(pillars, geom.Box{Min: corner, Max: corner.Add(geom.Vec3{1.1, 1.1, 8})})
	}
	return pillars
}

// crossing returns the times at which a line enters and leaves a box.
func crossing(box geom.Box, from, direction geom.Vec3) (enter, leave float64) {
	enter, leave = math.Inf(-1), math.Inf(1)
	for axis := range 3 {
		a, b := (box.Min[axis]-from[axis])/direction[axis], (box.Max[axis]-from[axis])/direction[axis]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter, leave
}

func (h hall) scan(pose geom.Pose) *geom.Cloud {
	pillars := hallPillars()
	points := make([]float32, 0, 3*h.beams*h.columns)
	for i := range h.beams * h.columns {
		up, level := math.Sincos((float64(i/h.columns)/float64(h.beams) - 0.5) * math.Pi / 4)
		left, ahead := math.Sincos(2 * math.Pi * float64(i%h.columns) / float64(h.columns))
		beam := geom.Vec3{level * ahead, level * left, up}
		direction := pose.Rotation.Apply(beam)
		_, distance := crossing(hallWalls, pose.Position, direction)
		for _, pillar := range pillars {
			if enter, leave := crossing(pillar, pose.Position, direction); enter > 0 && enter < leave {
				distance = min(distance, enter)
			}
		}
		points = append(points, float32(distance*beam[0]), float32(distance*beam[1]), float32(distance*beam[2]))
	}
	return geom.NewCloud(points)
}

func (h hall) job() Job {
	var scans []voxel.Scan
	var input []geom.NamedArray
	var matrices []float64
	for i := range h.scans {
		sin, cos := math.Sincos(0.1 + 0.4*float64(i))
		pose := geom.Pose{Rotation: geom.Mat3{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}}, Position: geom.Vec3{-10.53 + 3.01*float64(i), 2 * sin, 1.83}}
		cloud := h.scan(pose)
		scans = append(scans, voxel.Scan{Points: cloud, Pose: pose})
		input = append(input, geom.NamedArray{Name: fmt.Sprint("scan_", i), Array: cloud.Points})
		for axis, row := range pose.Rotation {
			matrices = append(matrices, row[0], row[1], row[2], pose.Position[axis])
		}
	}
	input = append(input, geom.NamedArray{Name: "poses", Array: geom.NewArray(matrices, h.scans, 3, 4)})
	return Job{input, func(ctx context.Context, dev *engine.Device) (Report, error) {
		space, timing, err := measure(ctx, "integrate", func(ctx context.Context) (*voxel.Occupancy, error) {
			return voxel.NewOccupancy(ctx, dev, scans, voxel.OccupancyOptions{Size: h.size, Rule: voxel.OctoMap})
		}, leaveToGC)
		if err != nil {
			return Report{}, err
		}
		known, err := checkHall(space, scans)
		timing.Count, timing.Unit = space.Points, "beams"
		return Report{Points: space.Points, Voxels: known, Checksum: fmt.Sprintf("%08x", crc32.ChecksumIEEE(space.State)), Timings: []Timing{timing}}, err
	}}
}

// checkHall counts the known voxels. Occupied ones must lie on a surface and free ones in the open, and the middle and
// the end of every beam must be known.
func checkHall(space *voxel.Occupancy, scans []voxel.Scan) (known int, err error) {
	depthIn := func(box geom.Box, p geom.Vec3) float64 {
		low, high := p.Sub(box.Min), box.Max.Sub(p)
		return min(low[0], low[1], low[2], high[0], high[1], high[2])
	}
	pillars, reach, ny, nz := hallPillars(), 0.501*space.Size, space.Shape[1], space.Shape[2]
	for n, state := range space.State {
		if state == voxel.Unknown {
			continue
		}
		known++
		center := space.Origin.Add(geom.Vec3{float64(n/nz/ny) + 0.5, float64(n/nz%ny) + 0.5, float64(n%nz) + 0.5}.Scale(space.Size))
		clearance := depthIn(hallWalls, center)
		for _, pillar := range pillars {
			clearance = min(clearance, -depthIn(pillar, center))
		}
		if clearance < -reach || (state == voxel.Occupied && clearance > reach) {
			return 0, fmt.Errorf("the voxel at %v has the wrong state %d", center, state)
		}
	}
	for _, scan := range scans {
		cloud := scan.Points.(*geom.Cloud)
		for i := range cloud.Len() {
			for _, share := range []float64{0.5, 1} {
				point := scan.Pose.Apply(cloud.Point(i).Scale(share))
				if !isKnownNear(space, point) {
					return 0, fmt.Errorf("a beam reaches %v, but its voxel is unknown", point)
				}
			}
		}
	}
	return known, nil
}

// isKnownNear reports whether a point's voxel is known, or that of a point within the rounding of a beam.
func isKnownNear(space *voxel.Occupancy, point geom.Vec3) bool {
	for corner := range 8 {
		n := 0
		for axis, cells := range space.Shape {
			cell := (point[axis]-space.Origin[axis])/space.Size + 1e-3*(float64(corner>>axis&1)-0.5)
			n = n*cells + min(max(int(cell), 0), cells-1)
		}
		if space.State[n] != voxel.Unknown {
			return true
		}
	}
	return false
}
