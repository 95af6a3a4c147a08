package gltf

import (
	"errors"

	"github.com/voxcast/voxcast/format/internal/quaternion"
	"github.com/voxcast/voxcast/geom"
)

// transform is an affine map.
type transform struct {
	linear geom.Mat3
	shift  geom.Vec3
}

var identity = transform{linear: geom.Identity()}

func (t transform) apply(point geom.Vec3) geom.Vec3 { return t.linear.Apply(point).Add(t.shift) }

// after returns the map that applies inner and then t.
func (t transform) after(inner transform) transform {
	return transform{t.linear.Mul(inner.linear), t.apply(inner.shift)}
}

func (t transform) mirrors() bool { return t.linear[0].Dot(t.linear[1].Cross(t.linear[2])) < 0 }

// forNormals returns the inverse transpose up to a positive factor, which exists even for a map that flattens.
func (t transform) forNormals() geom.Mat3 {
	m, sign := t.linear, 1.0
	if t.mirrors() {
		sign = -1
	}
	return geom.Mat3{m[1].Cross(m[2]).Scale(sign), m[2].Cross(m[0]).Scale(sign), m[0].Cross(m[1]).Scale(sign)}
}

// pose is a scaling, then a rotation by the quaternion x y z w, then a translation.
type pose struct {
	scale, translation geom.Vec3
	rotation           [4]float64
}

var restPose = pose{scale: geom.Vec3{1, 1, 1}, rotation: [4]float64{3: 1}}

func (p pose) transform() transform {
	rotation := quaternion.Rotation(p.rotation[0], p.rotation[1], p.rotation[2], p.rotation[3])
	return transform{rotation.Mul(geom.Mat3{{0: p.scale[0]}, {1: p.scale[1]}, {2: p.scale[2]}}), p.translation}
}

func (n *nodeSpec) transform() (transform, error) {
	p := restPose
	m := [16]float64{0: 1, 5: 1, 10: 1, 15: 1}
	for _, part := range [][2][]float64{{m[:], n.Matrix}, {p.scale[:], n.Scale}, {p.rotation[:], n.Rotation}, {p.translation[:], n.Translation}} {
		if len(part[1]) != 0 && len(part[1]) != len(part[0]) {
			return identity, errors.New("a node's matrix, scale, rotation or translation has the wrong length; export the file again")
		}
		copy(part[0], part[1])
	}
	// A node should have a matrix or a pose, so one of the two changes nothing.
	matrix := fromColumns(m)
	if matrix != identity {
		return matrix, nil
	}
	return p.transform(), nil
}

// fromColumns takes a 4×4 matrix that is listed column by column.
func fromColumns(m [16]float64) transform {
	return transform{geom.Mat3{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}, geom.Vec3{m[12], m[13], m[14]}}
}

// plus adds a share of another map, as skinning blends its joints.
func (t transform) plus(share float64, other transform) transform {
	for row := range t.linear {
		t.linear[row] = t.linear[row].Add(other.linear[row].Scale(share))
	}
	return transform{t.linear, t.shift.Add(other.shift.Scale(share))}
}
