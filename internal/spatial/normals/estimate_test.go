package normals

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

var mapPlace = vec{636000, 4849000, 400}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func cloudOf(points []vec, isSingle bool) *geom.Cloud {
	var double []float64
	var single []float32
	for _, p := range points {
		double, single = append(double, p.x, p.y, p.z), append(single, float32(p.x), float32(p.y), float32(p.z))
	}
	if isSingle {
		return geom.NewCloud(single)
	}
	return geom.NewCloud(double)
}

func estimate(t *testing.T, dev *engine.Device, host *geom.Cloud, s neighbors.Search) (normals, curvatures []float32) {
	c := must(device.LendCloud(t.Context(), opaque.Unwrap[device.Device](dev), host))
	defer c.Close()
	ix := must(neighbors.Build(t.Context(), c))
	defer ix.Close()
	p := must(Estimate(t.Context(), c, ix, s))
	defer p.Close()
	return must(p.Normals.Read(t.Context())), must(p.Curvatures.Read(t.Context()))
}

// principalAxes turns centred points until no two coordinates correlate, and returns the axes by rising variance.
func principalAxes(offsets []vec) (axes [3]vec, variances [3]float64) {
	var mean vec
	for _, o := range offsets {
		mean = mean.plus(o.times(1 / float64(len(offsets))))
	}
	product := func(a, b vec) (sum float64) {
		for _, o := range offsets {
			sum += o.minus(mean).dot(a) * o.minus(mean).dot(b)
		}
		return sum
	}
	axes = [3]vec{{x: 1}, {y: 1}, {z: 1}}
	for step := range 24 {
		a, b := &axes[step%3], &axes[(step+1)%3]
		sin, cos := math.Sincos(math.Atan(2*product(*a, *b)/cmp.Or(product(*a, *a)-product(*b, *b), 1e-300)) / 2)
		*a, *b = a.times(cos).plus(b.times(sin)), b.times(cos).minus(a.times(sin))
	}
	slices.SortFunc(axes[:], func(a, b vec) int { return cmp.Compare(product(a, a), product(b, b)) })
	return axes, [3]float64{product(axes[0], axes[0]), product(axes[1], axes[1]), product(axes[2], axes[2])}
}

func nearestOffsets(host *geom.Cloud, row int, s neighbors.Search) (offsets []vec) {
	for other := range host.Len() {
		if o := vecOf(host.Point(other).Sub(host.Point(row))); s.Radius == 0 || o.dot(o) <= s.Radius*s.Radius {
			offsets = append(offsets, o)
		}
	}
	slices.SortStableFunc(offsets, func(a, b vec) int { return cmp.Compare(a.dot(a), b.dot(b)) })
	return offsets[:min(s.K, len(offsets))]
}

// slab returns points in a tilted box of the given edges.
func slab(random *rand.Rand, count int, corner, edges vec) (points []vec) {
	long := vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.unit()
	u, v := across(long)
	for range count {
		points = append(points, corner.plus(long.times(edges.x*random.Float64()).plus(u.times(edges.y*random.Float64())).plus(v.times(edges.z*random.Float64()))))
	}
	return points
}

func TestPlanesAreThoseOfBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		corner, edges vec
		isSingle      bool
		radius        float64
	}{
		"solid":           {edges: vec{1, 1, 1}, isSingle: true},
		"rough":           {edges: vec{1, 1, 0.05}, radius: 0.12},
		"flat on a map":   {corner: mapPlace, edges: vec{0.1, 0.1, 0}},
		"ribbon on a map": {corner: mapPlace, edges: vec{10, 1e-4, 1e-6}},
		"tiny":            {edges: vec{1e-20, 1e-20, 1e-22}, isSingle: true},
		"huge":            {edges: vec{1e20, 1e20, 1e18}},
	} {
		host, s := cloudOf(slab(random, 300, c.corner, c.edges), c.isSingle), neighbors.Search{K: DefaultK, Radius: c.radius}
		t.Run(name, func(t *testing.T) {
			devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
				normals, curvatures := estimate(t, dev, host, s)
				for row := range host.Len() {
					offsets, got := nearestOffsets(host, row, s), vecAt(normals, uint32(row))
					if len(offsets) < 3 {
						if got != (vec{}) {
							t.Fatalf("point %d has %d neighbours and the normal %v", row, len(offsets), got)
						}
						continue
					}
					axes, variances := principalAxes(offsets)
					if off := got.cross(axes[0]); !(math.Abs(got.dot(got)-1) < 1e-6) || variances[1] > 1.01*variances[0] && off.dot(off) > 4e-6 {
						t.Fatalf("point %d has the normal %v, want %v", row, got, axes[0])
					}
					if want := variances[0] / (variances[0] + variances[1] + variances[2]); !(math.Abs(float64(curvatures[row])-want) < 2e-6) {
						t.Fatalf("point %d has the curvature %g, want %g", row, curvatures[row], want)
					}
				}
			})
		})
	}
}

func TestWhatDefinesNoPlaneGetsZeros(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, host := range map[string]*geom.Cloud{
			"none":           geom.NewCloud([]float64{}),
			"two":            cloudOf([]vec{{1, 2, 3}, {2, 2, 4}, {x: math.NaN()}, {y: math.Inf(1)}}, false),
			"copies":         cloudOf(slab(random, 100, mapPlace, vec{}), false),
			"line on a map":  cloudOf(slab(random, 100, mapPlace, vec{x: 1}), false),
			"a rounded line": cloudOf(slab(random, 100, vec{100, 200, 300}, vec{x: 1}), true),
		} {
			normals, curvatures := estimate(t, dev, host, neighbors.Search{K: DefaultK})
			if len(normals) != 3*host.Len() || slices.ContainsFunc(append(normals, curvatures...), func(x float32) bool { return x != 0 }) {
				t.Errorf("%s: the normals are %v", name, normals)
			}
		}
	})
}
