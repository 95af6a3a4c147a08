package geom

import "math"

// Trajectory is the poses of a moving sensor.
type Trajectory struct {
	Poses []Pose
	// Times has one for each pose, in the unit of their file, or is nil. One that the file lacks is NaN.
	Times []float64
}

// Toward returns the pose that lies a share of the way to another, along a straight line and the shortest turn.
// The two must differ by less than half a turn.
func (p Pose) Toward(q Pose, share float64) Pose {
	between := Pose{Rotation: p.Rotation, Position: p.Position.Add(q.Position.Sub(p.Position).Scale(share))}
	turn := q.Rotation.Mul(p.Rotation.Transpose())
	axis := Vec3{turn[2][1] - turn[1][2], turn[0][2] - turn[2][0], turn[1][0] - turn[0][1]}
	if axis.Length() == 0 {
		return between
	}
	sin, cos := math.Sincos(share * math.Atan2(axis.Length(), turn[0][0]+turn[1][1]+turn[2][2]-1))
	axis = axis.Unit()
	columns := p.Rotation.Transpose()
	for i, v := range columns { // Rodrigues' formula
		columns[i] = v.Scale(cos).Add(axis.Cross(v).Scale(sin)).Add(axis.Scale(axis.Dot(v) * (1 - cos)))
	}
	between.Rotation = columns.Transpose()
	return between
}
