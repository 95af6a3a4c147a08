package normals

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// coreRows is how many points a core takes at a time.
const coreRows = 512

func newPlanesCPU(c *device.Cloud) (*Planes, error) {
	if err := (memory.Need{Count: c.Len, Each: 16, What: "normals"}).Check(c.Device.HostMemory); err != nil {
		return nil, err
	}
	return &Planes{device.OnCPU(c.Device, memory.Large[float32](3*c.Len)), device.OnCPU(c.Device, memory.Large[float32](c.Len))}, nil
}

func vecAt[T prim.Float](xyz []T, row uint32) vec {
	p := (*[3]T)(xyz[3*int(row):])
	return vec{float64(p[0]), float64(p[1]), float64(p[2])}
}

func setVec(xyz []float32, row uint32, v vec) {
	*(*[3]float32)(xyz[3*int(row):]) = [3]float32{float32(v.x), float32(v.y), float32(v.z)}
}

func fitCPU[T prim.Float](ctx context.Context, p *Planes, xyz []T, t *neighbors.Table) error {
	precision := 0x1p-24
	if prim.IsDouble[T]() {
		precision = 0x1p-53
	}
	return parallel.For(ctx, t.Asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row := t.Asked.Host[i]
			place := vecAt(xyz, row)
			normal, variation := covarianceOf(xyz, place, t.Rows.Host[i*t.K:][:t.K]).plane(place.abs().times(precision))
			setVec(p.Normals.Host, row, normal)
			p.Curvatures.Host[row] = float32(variation)
		}
	})
}

// foundAmong returns a query's rows of a table without those that are left over.
func foundAmong(rows []uint32) []uint32 {
	for len(rows) > 0 && rows[len(rows)-1] == neighbors.None {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// covarianceOf sums offsets from one of the points, so that their distance from zero costs no digits.
func covarianceOf[T prim.Float](xyz []T, place vec, rows []uint32) covariance {
	if rows = foundAmong(rows); len(rows) < 3 {
		return covariance{}
	}
	var sum vec
	var xx, xy, xz, yy, yz, zz float64
	for _, row := range rows {
		o := vecAt(xyz, row).minus(place)
		sum = sum.plus(o)
		xx, xy, xz, yy, yz, zz = xx+o.x*o.x, xy+o.x*o.y, xz+o.x*o.z, yy+o.y*o.y, yz+o.y*o.z, zz+o.z*o.z
	}
	s := 1 / float64(len(rows))
	m := sum.times(s)
	return covariance{xx*s - m.x*m.x, xy*s - m.x*m.y, xz*s - m.x*m.z, yy*s - m.y*m.y, yz*s - m.y*m.z, zz*s - m.z*m.z}
}
