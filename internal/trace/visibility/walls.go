package visibility

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// wallPoints is a point with its neighbours. They are few, so that those of a sparse wall's top are not on the ground.
const wallPoints = 6

// wallSpacing returns how far apart the points of the sparsest walls lie, or 0 if there are none. A wall may have few
// of the points and yet hide much, so it counts by its area, against that of all points at their typical spacing.
func wallSpacing(ctx context.Context, sample []geom.Vec3, typical float64) (float64, error) {
	const leastShare, fewest, mostRatio, fewestAlike, alikeCosine = 0.002, 4, 8, 2, 0.99
	rows, spacings, err := nearestIn(ctx, sample)
	if err != nil {
		return 0, err
	}
	normals := make([]geom.Vec3, len(sample))
	if err := parallel.For(ctx, len(sample), coreRows, func(_, start, end int) {
		for row := start; row < end; row++ {
			if spacings[row] > 0 && spacings[row] <= mostRatio*typical {
				normals[row] = wallNormal(sample, rows[row], spacings[row])
			}
		}
	}); err != nil {
		return 0, err
	}
	var walls []float64
	for row, normal := range normals {
		alike, sum := 0, 0.
		for _, other := range rows[row] { // Leaves lie in a plane by chance, but their neighbours do not.
			if normal != (geom.Vec3{}) && math.Abs(normal.Dot(normals[other])) > alikeCosine {
				alike, sum = alike+1, sum+spacings[other]
			}
		}
		if alike > fewestAlike {
			walls = append(walls, sum/float64(alike))
		}
	}
	slices.SortFunc(walls, func(a, b float64) int { return cmp.Compare(b, a) })
	area := 0.
	for i, spacing := range walls {
		if area += float64(spacing * spacing); i >= fewest && area >= leastShare*float64(len(sample))*typical*typical {
			return spacing, nil
		}
	}
	return 0, nil
}

// nearestIn returns each point's nearest, and the spacing that they have on a surface. It needs at least wallPoints.
func nearestIn(ctx context.Context, sample []geom.Vec3) (rows [][wallPoints]uint32, spacings []float64, err error) {
	points := device.OnHost(new(device.Device), geom.NewCloud(device.Reinterpret[float64](sample)))
	defer points.Close()
	index, err := neighbors.Build(ctx, points)
	if err != nil {
		return nil, nil, err
	}
	defer index.Close()
	rows, spacings = make([][wallPoints]uint32, len(sample)), make([]float64, len(sample))
	return rows, spacings, index.EachTable(ctx, nil, neighbors.Search{K: wallPoints}, func(t *neighbors.Table) error {
		for i, row := range t.Asked.Host {
			copy(rows[row][:], t.Rows.Host[wallPoints*i:])
			spacings[row] = math.Sqrt(t.Squares.Host[wallPoints*(i+1)-1] * math.Pi / (wallPoints - 1))
		}
		return nil
	})
}

// wallNormal is zero unless the points lie in a steep plane, and not along a line.
func wallNormal(sample []geom.Vec3, rows [wallPoints]uint32, spacing float64) geom.Vec3 {
	const mostDeviation, mostUpward, leastWidth = 0.04, 0.5, 0.1
	var sum geom.Vec3
	var scatter symmetric
	for _, row := range rows {
		p := sample[row].Sub(sample[rows[0]]).Scale(1 / spacing)
		sum, scatter = sum.Add(p), scatter.plus(1, outer(p[0], p[1], p[2]))
	}
	scatter = scatter.plus(-1./wallPoints, outer(sum[0], sum[1], sum[2]))
	n := leastAxis(scatter, level)
	if scatter.adjugate().trace() < leastWidth*scatter.trace()*scatter.trace() || math.Abs(n[2]) > mostUpward ||
		scatter.along(n) > (wallPoints-3)*mostDeviation*mostDeviation {
		return geom.Vec3{}
	}
	return n
}
