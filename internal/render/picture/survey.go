// Package picture makes pictures and fly-throughs of scenes, and chooses a voxel size and a camera where none is given.
package picture

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// sampleSize is how many points stand for the clouds.
	sampleSize = 1 << 17
	// outlineSize is how many of those a camera is fitted to.
	outlineSize = 1 << 13
)

// Survey holds what framing, light and a default voxel size need to know of a scene.
type Survey struct {
	frame geom.Frame
	// upright takes the world to axes that have z up and the scene's front towards -y. All points below but bounds
	// are in those axes.
	upright geom.Mat3
	// corners are the vertices that the meshes' triangles use.
	corners []geom.Vec3
	// sensor, if set, is the camera that saw a mesh, in the world.
	sensor *sensorView

	// The rest is of the clouds alone.
	finite int
	bounds geom.Box
	// outline is an even sample of the points without their outliers, and core is its box.
	outline []geom.Vec3
	core    geom.Box
	spacing float64
	// low and high are the heights between which nearly all points lie.
	low, high float64
	room      *room
}

// NewSceneSurvey measures a scene whose parts are meshes or, if they have no triangles, clouds. With an up of zero,
// the parts' frame says what is up.
func NewSceneSurvey(parts []*geom.Mesh, up geom.Vec3) Survey {
	s := Survey{frame: commonFrame(parts), bounds: geom.EmptyBox(), core: geom.EmptyBox()}
	if up = up.Unit(); !up.IsFinite() {
		up = frameUps[s.frame]
	} else if up != frameUps[s.frame] {
		s.frame = geom.WorldFrame
	}
	s.upright = uprightAxes(up)
	var clouds []*geom.Cloud
	for _, part := range parts {
		if part.Len() == 0 {
			clouds = append(clouds, &part.Vertices)
		} else {
			s.addCorners(part)
		}
	}
	s.measureClouds(clouds)
	s.sensor = s.findSensor(parts)
	return s
}

var frameUps = map[geom.Frame]geom.Vec3{geom.WorldFrame: {0, 0, 1}, geom.CameraFrame: {0, -1, 0}, geom.YUpFrame: {0, 1, 0}}

func commonFrame(parts []*geom.Mesh) geom.Frame {
	if seen := slices.IndexFunc(parts, hasSensor); seen >= 0 { // The others are taken to share the axes of its poses.
		return parts[seen].Vertices.Frame
	}
	if len(parts) == 0 || slices.ContainsFunc(parts, func(p *geom.Mesh) bool { return p.Vertices.Frame != parts[0].Vertices.Frame }) {
		return geom.WorldFrame
	}
	return parts[0].Vertices.Frame
}

// uprightAxes keeps x to the right, unless x is nearly up.
func uprightAxes(up geom.Vec3) geom.Mat3 {
	right := geom.Vec3{1, 0, 0}
	if math.Abs(up[0]) > 0.9 {
		right = geom.Vec3{0, 1, 0}
	}
	away := up.Cross(right).Unit()
	return geom.Mat3{away.Cross(up), away, up}
}

// LevelAxes returns forward, left and up for a sensor that stands level. At a heading of 0 degrees it looks along x,
// or along y if x is nearly up; others turn it anticlockwise, seen from above.
func LevelAxes(up geom.Vec3, heading float64) geom.Mat3 {
	axes := uprightAxes(up.Unit())
	sin, cos := math.Sincos(heading * math.Pi / 180)
	return geom.Mat3{{cos, sin, 0}, {-sin, cos, 0}, {0, 0, 1}}.Mul(axes)
}

// addCorners passes over faulty triangles, which raycast.NewScene goes on to name.
func (s *Survey) addCorners(mesh *geom.Mesh) {
	seen := make([]bool, mesh.Vertices.Len())
	for _, vertex := range mesh.Triangles {
		if int(vertex) >= len(seen) || seen[vertex] {
			continue
		}
		seen[vertex] = true
		if p := mesh.Vertices.Point(int(vertex)); p.IsFinite() {
			s.corners = append(s.corners, s.upright.Apply(p))
		}
	}
}

func (s *Survey) measureClouds(clouds []*geom.Cloud) {
	for _, cloud := range clouds {
		box, finite := cloud.Bounds()
		s.bounds, s.finite = s.bounds.Union(box), s.finite+finite
	}
	if s.finite == 0 {
		return
	}
	sample := sampleFinite(clouds, s.finite)
	for i, p := range sample {
		sample[i] = s.upright.Apply(p)
	}
	s.outline = withoutOutliers(sample[:min(len(sample), outlineSize)])
	s.core = extended(s.core, s.outline)
	heights := measure(s.outline, func(p geom.Vec3) float64 { return p[2] })
	s.low, s.high = quantile(heights, 0.01), quantile(heights, 0.99)
	s.room = s.findRoom(sample)
	s.spacing = pointSpacing(sample, s.finite, longestAxis(s.core))
}

// OfWhole returns the survey of clouds of which s measured only an even sample. They have so many finite points,
// within bounds.
func (s Survey) OfWhole(finite int, bounds geom.Box) Survey {
	if s.finite > 0 {
		s.spacing *= math.Sqrt(float64(s.finite) / float64(finite))
		s.finite, s.bounds = finite, bounds
	}
	return s
}

// OfBox returns a survey with the same up, by which a camera frames just a box.
func (s Survey) OfBox(box geom.Box) Survey {
	part := Survey{frame: s.frame, upright: s.upright, bounds: geom.EmptyBox(), core: geom.EmptyBox()}
	for i := range 8 {
		corner := box.Min
		for axis := range corner {
			if i>>axis&1 == 1 {
				corner[axis] = box.Max[axis]
			}
		}
		part.corners = append(part.corners, s.upright.Apply(corner))
	}
	return part
}

// Points returns the number of the clouds' finite points.
func (s Survey) Points() int { return s.finite }

// Up returns the direction that is at the top of an upright picture.
func (s Survey) Up() geom.Vec3 { return s.upright[2] }

func extended(box geom.Box, points []geom.Vec3) geom.Box {
	for _, p := range points {
		box = box.Extend(p)
	}
	return box
}

// sampleFinite returns about sampleSize of the finite points, or all if there are no more, in random order.
func sampleFinite(clouds []*geom.Cloud, finite int) []geom.Vec3 {
	random := rand.New(rand.NewPCG(1, 2))
	share := float64(sampleSize) / float64(finite)
	sample := make([]geom.Vec3, 0, min(finite, sampleSize))
	for _, cloud := range clouds {
		for i := range cloud.Len() {
			if random.Float64() >= share {
				continue
			}
			if p := cloud.Point(i); p.IsFinite() {
				sample = append(sample, p)
			}
		}
	}
	random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	return sample
}

// withoutOutliers leaves out the points that lie far outside the box of nearly all the others.
func withoutOutliers(points []geom.Vec3) []geom.Vec3 {
	const reach = 0.3
	bulk := bulkOf(points)
	limit := reach * bulk.Size().Length()
	return slices.DeleteFunc(slices.Clone(points), func(p geom.Vec3) bool {
		return bulk.Extend(p).Size().Sub(bulk.Size()).Length() > limit
	})
}

// bulkOf returns the box of nearly all the points.
func bulkOf(points []geom.Vec3) (bulk geom.Box) {
	const tail = 0.02
	for axis := range 3 {
		values := measure(points, func(p geom.Vec3) float64 { return p[axis] })
		bulk.Min[axis], bulk.Max[axis] = quantile(values, tail), quantile(values, 1-tail)
	}
	return bulk
}

// measure returns f of each point, sorted.
func measure(points []geom.Vec3, f func(geom.Vec3) float64) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = f(p)
	}
	slices.Sort(values)
	return values
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}

func longestAxis(box geom.Box) int {
	size := box.Size()
	return slices.Index(size[:], slices.Max(size[:]))
}

func longestEdge(box geom.Box) float64 { return max(0, box.Size()[longestAxis(box)]) }
