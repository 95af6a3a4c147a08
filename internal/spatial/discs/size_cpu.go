package discs

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func vecAt[T prim.Float](xyz []T, row uint32) geom.Vec3 {
	p := (*[3]T)(xyz[3*int(row):])
	return geom.Vec3{float64(p[0]), float64(p[1]), float64(p[2])}
}

func fillCPU[T prim.Float](ctx context.Context, s sizing, found []disc, xyz []T, directions []float32, t *neighbors.Table) error {
	return parallel.For(ctx, t.Asked.Len, 512, func(_, start, end int) {
		for i := start; i < end; i++ {
			row := t.Asked.Host[i]
			normal, radius := discOf(s, xyz, vecAt(xyz, row), vecAt(directions, row), t.Rows.Host[i*t.K:][:t.K])
			found[row] = disc{[3]float32{float32(normal[0]), float32(normal[1]), float32(normal[2])}, radius}
		}
	})
}

// discOf is the twin of wgsl/discs/size.wgsl.
func discOf[T prim.Float](s sizing, xyz []T, place, normal geom.Vec3, rows []uint32) (_ geom.Vec3, radius float32) {
	last, scale := rows[len(rows)-1], float64(s.Scale)
	if last == neighbors.None || !normal.IsFinite() || normal.Length() < 1e-18 {
		return geom.Vec3{}, 0
	}
	normal = normal.Unit()
	farthest := vecAt(xyz, last).Sub(place).Scale(scale)
	radius = min(max(s.Spread*float32(farthest.Length()), s.LeastRadius), s.MostRadius)
	if s.IsScan == 0 {
		return normal, radius
	}

	along := farthest.Unit()
	sideways := normal.Cross(along)
	var sumU, sumV, uu, vv, uv, heights float64
	for _, row := range rows {
		p := (*[3]T)(xyz[3*int(row):])
		x, y, z := (float64(p[0])-place[0])*scale, (float64(p[1])-place[1])*scale, (float64(p[2])-place[2])*scale
		u, v, height := x*along[0]+y*along[1]+z*along[2], x*sideways[0]+y*sideways[1]+z*sideways[2], x*normal[0]+y*normal[1]+z*normal[2]
		sumU, sumV, uu, vv, uv, heights = sumU+u, sumV+v, uu+u*u, vv+v*v, uv+u*v, heights+height*height
	}
	k := float64(len(rows))
	uu, vv, uv = uu-sumU*sumU/k, vv-sumV*sumV/k, uv-sumU*sumV/k
	cosine, roughness := -normal.Dot(place.Unit()), float32(math.Sqrt(heights/k))
	if uu*vv-uv*uv < float64(s.LeastWidth)*(uu+vv)*(uu+vv) || !(math.Abs(cosine) >= float64(s.LeastCosine)) || roughness > s.MostRoughness {
		return geom.Vec3{}, 0
	}
	if roughness > s.Smooth {
		radius = s.LeastRadius
	}
	return normal.Scale(math.Copysign(1, cosine)), radius
}
