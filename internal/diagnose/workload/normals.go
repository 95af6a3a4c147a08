package workload

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

const normalsK = 30

var aboveTerrain = geom.Vec3{terrainSide / 2, terrainSide / 2, 10 * terrainSide}

// runNormals times normals that face a place, which is nearest to a peer's work, and those that agree with their neighbours'.
func runNormals(ctx context.Context, dev *engine.Device, input *geom.Cloud) (report Report, err error) {
	oracle := newStrips(input)
	for i, toward := range []*geom.Vec3{&aboveTerrain, nil} {
		timing, err := timeOnCloud(ctx, dev, []string{"toward_a_place", "agreeing"}[i], input,
			func(ctx context.Context, c *cloud.Cloud) (*cloud.Cloud, error) {
				with, _, err := cloud.Normals(ctx, c, cloud.NormalsOptions{K: normalsK, Toward: toward})
				return with, err
			},
			func(output *geom.Cloud) (float64, error) {
				return checkNormals(ctx, oracle, valuesOf[float32](output, "normals"), toward)
			})
		if err != nil {
			return Report{}, err
		}
		report.Timings = append(report.Timings, timing)
	}
	return report, nil
}

// checkNormals requires each to be the direction in which its neighbours vary least. It returns the sum of their components' sizes.
func checkNormals(ctx context.Context, oracle *strips, normals []float32, toward *geom.Vec3) (sum float64, err error) {
	const slack, flat = 1e-5, 0.02
	if len(normals) != 3*len(oracle.points) {
		return 0, fmt.Errorf("%d points have %d normals", len(oracle.points), len(normals)/3)
	}
	if len(oracle.points) < 3 {
		return 0, errors.New("a normal needs three points")
	}
	var flats, facingDown atomic.Int64
	err = oracle.eachNearest(ctx, normalsK, func(p rowPoint, nearest []neighbor) error {
		n, c := geom.Vec3{float64(normals[3*p.row]), float64(normals[3*p.row+1]), float64(normals[3*p.row+2])}, scatterOf(nearest)
		along, total := n.Dot(c.Apply(n)), c[0][0]+c[1][1]+c[2][2]
		// If no direction has less variance, taking nearly that much from all leaves the leading minors positive.
		for axis := range c {
			c[axis][axis] -= along - slack*total
		}
		switch cross := c[0].Cross(c[1]); {
		case !(math.Abs(n.Length()-1) < slack && c[0][0] > 0 && cross[2] > 0 && cross.Dot(c[2]) > 0):
			return fmt.Errorf("%v is not the normal of point %d", n, p.row)
		case toward != nil && n.Dot(toward.Sub(p.place).Unit()) < -slack:
			return fmt.Errorf("the normal of point %d faces away from %v", p.row, *toward)
		case along < flat*total:
			if flats.Add(1); n[2] < 0 {
				facingDown.Add(1)
			}
		}
		return nil
	})
	if err == nil && facingDown.Load() > flats.Load()/100 {
		err = fmt.Errorf("%d of %d normals on flat ground face down", facingDown.Load(), flats.Load())
	}
	for _, component := range normals {
		sum += math.Abs(float64(component))
	}
	return sum, err
}

func scatterOf(points []neighbor) (scatter geom.Mat3) {
	var mean geom.Vec3
	for _, p := range points {
		mean = mean.Add(p.place.Scale(1 / float64(len(points))))
	}
	for _, p := range points {
		offset := p.place.Sub(mean)
		for axis := range scatter {
			scatter[axis] = scatter[axis].Add(offset.Scale(offset[axis]))
		}
	}
	return scatter
}
