package raycast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
)

func TestAPointHasTheSameAnswersAmongManyAsAmongFew(t *testing.T) {
	device := devicetest.Best(t)
	ctx, scene, count := t.Context(), newScene(t, device, ringAndLid()...), trace.FewestOrdered(devicetest.GPU(device))+7
	random := rand.New(rand.NewPCG(2, 2))
	var xyz []float64
	for i := range count {
		p := gaussian(random)
		p[i%3] *= []float64{1, 1, 1, 1, 1, 1e3, 1e20, inf, math.NaN(), 1}[i%10]
		xyz = append(xyz, p[:]...)
	}
	for name, query := range map[string]func(raycast.Points) []float64{
		"signed": func(p raycast.Points) []float64 {
			return numbers(must(scene.SignedDistance(ctx, p, raycast.SignOptions{})))
		},
		"parity": func(p raycast.Points) []float64 {
			return flags(must(scene.Occupancy(ctx, p, raycast.SignOptions{Rule: raycast.SignParity})))
		},
		"closest": func(p raycast.Points) []float64 { return must(scene.Closest(ctx, p)).Points },
	} {
		half := 3 * (count / 2)
		wantAnswers(t, name, query(pointRows(xyz)), slices.Concat(query(pointRows(xyz[:half])), query(pointRows(xyz[half:]))), 0, 0)
	}
}

func TestALatticeIsItsPointsWhereverItIsCut(t *testing.T) {
	box := geom.Box{Min: mapOffset.Sub(geom.Vec3{1, 2, 3}), Max: mapOffset.Add(geom.Vec3{3, 2, 1})}
	scene := newScene(t, openCapped(t, 4<<20), moved(cube(), 1, mapOffset))
	for _, counts := range [][3]int{{23, 29, 31}, {1, 1, 20_000}, {150, 140, 1}} {
		var xyz []float64
		for i := range counts[0] * counts[1] * counts[2] {
			for axis, step := range [3]int{i / counts[2] / counts[1], i / counts[2] % counts[1], i % counts[2]} {
				x := box.Center()[axis]
				if counts[axis] > 1 {
					x = box.Min[axis] + box.Size()[axis]*float64(step)/float64(counts[axis]-1)
				}
				xyz = append(xyz, x)
			}
		}
		got, want := must(scene.Distance(t.Context(), raycast.PointLattice(box, counts))), must(scene.Distance(t.Context(), pointRows(xyz)))
		wantAnswers(t, "distances", numbers(got), numbers(want), 0, 0)
	}
}
