package assets

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

type triangle [3]geom.Vec3

// A surface is a set of triangles and the colour of each point on them.
type surface struct {
	triangles []triangle
	paint     paint
}

func quad(a, b, c, d geom.Vec3) []triangle { return []triangle{{a, b, c}, {a, c, d}} }

// corners returns the outline, at height z, of the rectangle that reaches half each way from center.
func corners(center, half geom.Vec3, z float64) []geom.Vec3 {
	x, y := center[0], center[1]
	return []geom.Vec3{
		{x - half[0], y - half[1], z}, {x + half[0], y - half[1], z},
		{x + half[0], y + half[1], z}, {x - half[0], y + half[1], z},
	}
}

func circle(center geom.Vec3, radius float64) []geom.Vec3 {
	outline := make([]geom.Vec3, 10)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(outline)))
		outline[i] = center.Add(geom.Vec3{radius * cos, radius * sin, 0})
	}
	return outline
}

// loft joins two closed outlines of equally many points.
func loft(lower, upper []geom.Vec3) []triangle {
	var triangles []triangle
	for i := range lower {
		next := (i + 1) % len(lower)
		triangles = append(triangles, quad(lower[i], lower[next], upper[next], upper[i])...)
	}
	return triangles
}

func cone(outline []geom.Vec3, apex geom.Vec3) []triangle {
	triangles := make([]triangle, len(outline))
	for i := range outline {
		triangles[i] = triangle{apex, outline[i], outline[(i+1)%len(outline)]}
	}
	return triangles
}

// walls stand on base, and are half[2] high.
func walls(base, half geom.Vec3) []triangle {
	return loft(corners(base, half, base[2]), corners(base, half, base[2]+half[2]))
}

// block is walls with a flat top.
func block(base, half geom.Vec3) []triangle {
	top := corners(base, half, base[2]+half[2])
	return append(walls(base, half), quad(top[0], top[1], top[2], top[3])...)
}

func ball(center geom.Vec3, radius float64) []triangle {
	ring := func(latitude float64) []geom.Vec3 {
		return circle(center.Add(above(radius*math.Sin(latitude))), radius*math.Cos(latitude))
	}
	triangles := cone(ring(-1), center.Add(above(-radius)))
	for latitude := -1.0; latitude < 1; latitude += 0.5 {
		triangles = append(triangles, loft(ring(latitude), ring(latitude+0.5))...)
	}
	return append(triangles, cone(ring(1), center.Add(above(radius)))...)
}

func above(height float64) geom.Vec3 { return geom.Vec3{0, 0, height} }
