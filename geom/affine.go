package geom

import (
	"errors"
	"math"
)

// Affine takes a point p to Linear p + Translation.
type Affine struct {
	// Linear may turn, scale, shear and mirror. Use Identity for none of these.
	Linear      Mat3
	Translation Vec3
}

// Then returns the transform that applies a, and next after it.
func (a Affine) Then(next Affine) Affine {
	return Affine{Linear: next.Linear.Mul(a.Linear), Translation: next.Linear.Apply(a.Translation).Add(next.Translation)}
}

// Validate reports a transform that is not finite, or that flattens space.
func (a Affine) Validate() error {
	if !a.Linear.isFinite() || !a.Translation.IsFinite() {
		return errors.New("the matrix must be finite")
	}
	if volume := a.Linear[0].Unit().Cross(a.Linear[1].Unit()).Dot(a.Linear[2].Unit()); !(math.Abs(volume) > 1e-12) {
		return errors.New("the matrix is singular, and would flatten the points; its 3x3 part needs independent rows")
	}
	return nil
}

// Rotation returns the matrix that turns by so many degrees about x, then about y, and then about z. The axes stay
// fixed, and a positive turn is anticlockwise as seen from an axis's tip. Multiples of 90 degrees are exact.
func Rotation(degrees Vec3) Mat3 {
	rotation := Identity()
	for axis, angle := range degrees {
		angle = math.Remainder(angle, 360)
		sin, cos := math.Sincos(angle * math.Pi / 180)
		if math.Mod(angle, 90) == 0 {
			sin, cos = math.Round(sin), math.Round(cos)
		}
		turn, u, v := Identity(), (axis+1)%3, (axis+2)%3
		turn[u][u], turn[u][v], turn[v][u], turn[v][v] = cos, -sin, sin, cos
		rotation = turn.Mul(rotation)
	}
	return rotation
}
