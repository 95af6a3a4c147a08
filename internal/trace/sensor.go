package trace

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// sensor makes an image of rays; wgsl/trace/sensor_rays.wgsl does the same on a GPU.
type sensor struct {
	width, height int
	position      geom.Vec3
	// Each takes a pixel to a ray's direction, or to its origin relative to position.
	origins, directions geom.Mat3
	// If these are set, the pixel is the unit vector at the angles of its row and column.
	rows    [][4]float64 // cosine and sine of the elevation, then of an added azimuth
	columns [][2]float64 // cosine and sine of the azimuth
}

// FromCamera returns a ray through the centre of each pixel, in rows from the top.
// Their t is depth along the camera's axis.
func FromCamera(c geom.Camera) Rays {
	return fromSensor(c.Validate(), func() sensor {
		return sensor{width: c.Width, height: c.Height, position: c.Eye, directions: c.Unprojection()}
	})
}

// FromOrthographic returns a ray from the centre of each pixel, in rows from the top.
func FromOrthographic(o geom.Orthographic) Rays {
	return fromSensor(o.Validate(), func() sensor {
		toWorld, size := o.Rotation.Transpose(), o.PixelSize
		return sensor{
			width: o.Width, height: o.Height, position: o.Eye,
			origins:    toWorld.Mul(geom.Mat3{{size, 0, -size * float64(o.Width) / 2}, {0, size, -size * float64(o.Height) / 2}}),
			directions: toWorld.Mul(geom.Mat3{2: {0, 0, 1}}),
		}
	})
}

// FromPanorama returns a ray through the centre of each pixel, in rows from the top. Their t is range.
func FromPanorama(p geom.Panorama) Rays {
	return fromSensor(p.Validate(), func() sensor {
		forwardLeftUp := geom.Mat3{p.Rotation[2], p.Rotation[0].Scale(-1), p.Rotation[1].Scale(-1)}
		beams := make([]geom.Beam, p.Height)
		for y := range beams {
			beams[y].Elevation = 90 - 180*(float64(y)+0.5)/float64(p.Height)
		}
		step := -360 / float64(p.Width)
		return spinning(p.Eye, forwardLeftUp, beams, p.Width, 180+step/2, step)
	})
}

// FromLidar returns the rays of one turn: a row for each beam, in their order. Their t is range.
// Scene.Scan also applies the sensor's range limits and noise.
func FromLidar(l geom.Lidar) Rays {
	return fromSensor(l.Validate(), func() sensor {
		return spinning(l.Pose.Position, l.Pose.Rotation.Transpose(), l.Beams, l.Columns, 0, 360/float64(l.Columns))
	})
}

func fromSensor(invalid error, build func() sensor) Rays {
	if invalid != nil {
		return Rays{err: invalid}
	}
	s := build()
	return Rays{sensor: &s, shape: []int{s.height, s.width}, count: s.height * s.width}
}

func spinning(position geom.Vec3, rotation geom.Mat3, beams []geom.Beam, columns int, firstAzimuth, step float64) sensor {
	s := sensor{width: columns, height: len(beams), position: position, directions: rotation.Transpose()}
	for _, beam := range beams {
		elevation, azimuth := cosSin(beam.Elevation), cosSin(beam.Azimuth)
		s.rows = append(s.rows, [4]float64{elevation[0], elevation[1], azimuth[0], azimuth[1]})
	}
	for column := range columns {
		s.columns = append(s.columns, cosSin(firstAzimuth+step*float64(column)))
	}
	return s
}

func cosSin(degrees float64) [2]float64 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return [2]float64{cos, sin}
}

// hasEye reports whether all rays start at the sensor's position.
func (s *sensor) hasEye() bool { return s != nil && s.origins == geom.Mat3{} }

// ray is written out in scalars, since Go copies vectors through memory, and that would take a sixth of a cast.
func (s *sensor) ray(i int) (r ray) {
	x, y := uint32(i)%uint32(s.width), uint32(i)/uint32(s.width)
	u, v, w := float64(x)+0.5, float64(y)+0.5, 1.0
	if s.rows != nil {
		row, column := &s.rows[y], &s.columns[x]
		u, v, w = row[0]*(row[2]*column[0]-row[3]*column[1]), row[0]*(row[2]*column[1]+row[3]*column[0]), row[1]
	}
	for axis := range 3 {
		origin, direction := &s.origins[axis], &s.directions[axis]
		r.origin[axis] = s.position[axis] + (origin[0]*u + origin[1]*v + origin[2]*w)
		r.direction[axis] = direction[0]*u + direction[1]*v + direction[2]*w
	}
	return r
}
