package geom

import (
	"fmt"
	"math"
)

// Beam is one laser of a Lidar. Its angles are in degrees.
type Beam struct {
	// Elevation is upwards from the sensor's horizon.
	Elevation float64
	// Azimuth is added to that of each column.
	Azimuth float64
}

// Lidar is a spinning LiDAR. Its own axes are x forward, y left and z up. Column c of n fires at an azimuth of
// 360c/n degrees from x towards y, and a beam's place in Beams is its ring.
type Lidar struct {
	Beams []Beam
	// Columns is how often each beam fires in one turn.
	Columns int
	// A beam whose first hit is nearer than MinRange or further than MaxRange gives no return. A MaxRange of 0 is none.
	MinRange, MaxRange float64
	// Noise is the standard deviation of the error in range. The same Seed gives the same errors.
	Noise float64
	Seed  uint64
	// Pose places the sensor in the world.
	Pose Pose
}

// Validate reports a sensor that cannot make rays.
func (l Lidar) Validate() error {
	if min(len(l.Beams), l.Columns) < 1 || max(len(l.Beams), l.Columns) > MaxImageSide {
		return fmt.Errorf("the LiDAR has %d beams and %d columns; each must be from 1 to %d", len(l.Beams), l.Columns, MaxImageSide)
	}
	for ring, beam := range l.Beams {
		if !(math.Abs(beam.Elevation) <= 90 && math.Abs(beam.Azimuth) <= 360) {
			return fmt.Errorf("beam %d has elevation %g and azimuth %g; they must be degrees, within ±90 and ±360", ring, beam.Elevation, beam.Azimuth)
		}
	}
	if !(l.MinRange >= 0 && (l.MaxRange == 0 || l.MaxRange >= l.MinRange)) {
		return fmt.Errorf("the LiDAR's range runs from %g to %g; it must be two distances in order", l.MinRange, l.MaxRange)
	}
	if !(l.Noise >= 0 && l.Noise <= math.MaxFloat32) {
		return fmt.Errorf("the LiDAR's noise is %g; it must be 0 or more", l.Noise)
	}
	return l.Pose.Validate()
}
