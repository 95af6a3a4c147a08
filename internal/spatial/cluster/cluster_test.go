package cluster_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/cluster"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// A shape gives points of which a thousand fall into many clusters at a radius of a tenth.
type shape func(r *rand.Rand) geom.Vec3

func uniform(r *rand.Rand) geom.Vec3 {
	return geom.Vec3{r.Float64(), r.Float64(), r.Float64()}.Scale(1.15)
}

func onLattice(r *rand.Rand) geom.Vec3 {
	return geom.Vec3{float64(r.IntN(30)), float64(r.IntN(30)), float64(r.IntN(2))}.Scale(0.1)
}

var mapCorner = geom.Vec3{500000, 4000000, 300}

var shapes = map[string]shape{
	"uniform": uniform,
	"clustered": func(r *rand.Rand) geom.Vec3 {
		at := r.IntN(8)
		return uniform(r).Scale(math.Pow(3, -float64(at))).Add(geom.Vec3{-0.11 * float64(at), 0, 0})
	},
	"flat":      func(r *rand.Rand) geom.Vec3 { return geom.Vec3{2.7 * r.Float64(), 2.7 * r.Float64(), 7} },
	"collinear": func(r *rand.Rand) geom.Vec3 { return geom.Vec3{1, 2, 3}.Scale(8 * r.Float64()) },
	"repeated":  func(r *rand.Rand) geom.Vec3 { return geom.Vec3{float64(r.IntN(40)) / 10, 1, 1} },
	"lattice":   onLattice,
	"map":       func(r *rand.Rand) geom.Vec3 { return onLattice(r).Add(mapCorner) },
	"strays": func(r *rand.Rand) geom.Vec3 {
		p, odd := uniform(r), []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -1e30, 1e300, 1e18, 1e9}
		for axis := range p {
			if r.IntN(50) == 0 {
				p[axis] = odd[r.IntN(len(odd))]
			}
		}
		return p
	},
}

func cloudOf(n int, at func(row int) geom.Vec3) *geom.Cloud {
	xyz := make([]float64, 0, 3*n)
	for row := range n {
		p := at(row)
		xyz = append(xyz, p[:]...)
	}
	return geom.NewCloud(xyz)
}

// variants returns a cloud in float64, one in float32, and a batch with withheld points.
func (s shape) variants(r *rand.Rand) (clouds []*geom.Cloud) {
	for range 3 {
		clouds = append(clouds, cloudOf(900+r.IntN(200), func(int) geom.Vec3 { return s(r) }))
	}
	var single []float32
	for _, x := range clouds[1].Points.Data.([]float64) {
		single = append(single, float32(x))
	}
	clouds[1] = geom.NewCloud(single)
	n := clouds[2].Len()
	withheld := make([]uint8, n)
	for range n / 20 {
		withheld[r.IntN(n)] = 1
	}
	clouds[2].RowSplits = []int64{0, 0, 7, 200, 200, int64(n)}
	clouds[2].Attributes = []geom.NamedArray{{Name: "withheld", Array: geom.NewArray(withheld, n)}}
	return clouds
}

type answer struct {
	ids    []int32
	counts cluster.Counts
}

// grow is the oracle: DBSCAN as it was published, over all pairs. A point stays with the first cluster that reaches it.
func grow(c *geom.Cloud, o cluster.Options) (a answer) {
	points, items := make([]geom.Vec3, c.Len()), make([]int, c.Len())
	for row := range points {
		points[row] = c.Point(row)
		items[row], _ = slices.BinarySearch(c.RowSplits, int64(row+1))
		if c.Attributes != nil && c.Attributes[0].Data.([]uint8)[row] > 0 {
			points[row][0] = math.NaN()
			a.counts.Withheld++
		} else if !points[row].IsFinite() {
			a.counts.NotFinite++
		}
	}
	near := make([][]int, len(points))
	for row, p := range points {
		for other, q := range points {
			if x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]; float64(x*x)+float64(y*y)+float64(z*z) < o.Radius*o.Radius && items[row] == items[other] {
				near[row] = append(near[row], other)
			}
		}
	}
	a.ids, a.counts.Noise = slices.Repeat([]int32{-1}, len(points)), len(points)-a.counts.Withheld-a.counts.NotFinite
	for seed := range points {
		if a.ids[seed] >= 0 || len(near[seed]) < o.MinPoints {
			continue
		}
		for queue := []int{seed}; len(queue) > 0; queue = queue[1:] {
			if row := queue[0]; a.ids[row] < 0 {
				a.ids[row] = int32(a.counts.Clusters)
				if a.counts.Noise--; len(near[row]) >= o.MinPoints {
					queue = append(queue, near[row]...)
				}
			}
		}
		a.counts.Clusters++
	}
	return a
}

func check(ctx context.Context, t *testing.T, dev *engine.Device, host *geom.Cloud, o cluster.Options, want answer) {
	t.Helper()
	c, err := outofcore.Open(ctx, opaque.Unwrap[device.Device](dev), host)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	labeled, counts, err := cluster.Cloud(ctx, c, o)
	if err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	defer labeled.Close()
	got, err := labeled.Read(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if counts != want.counts {
		t.Errorf("%+v: the counts are %+v, not %+v", o, counts, want.counts)
	}
	ids := got.Attributes[len(got.Attributes)-1].Data.([]int32)
	for row := range want.ids {
		if ids[row] != want.ids[row] {
			t.Fatalf("%+v: row %d is in cluster %d, not %d", o, row, ids[row], want.ids[row])
		}
	}
}

func eachShape(t *testing.T, names []string, options []cluster.Options, run func(t *testing.T, dev *engine.Device, c *geom.Cloud, o cluster.Options, want answer)) {
	for _, name := range names {
		for variant, c := range shapes[name].variants(rand.New(rand.NewPCG(17, uint64(len(name))))) {
			var wants []answer
			for _, o := range options {
				wants = append(wants, grow(c, o))
			}
			t.Run(fmt.Sprint(name, variant), func(t *testing.T) {
				devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
					for i, o := range options {
						run(t, dev, c, o, wants[i])
					}
				})
			})
		}
	}
}

func TestLabelsMatchBruteForce(t *testing.T) {
	options := []cluster.Options{{Radius: 0.1, MinPoints: 1}, {Radius: 0.1, MinPoints: 2}, {Radius: 0.1, MinPoints: 4}, {Radius: 0.15, MinPoints: 9}, {Radius: 0.4, MinPoints: 120}, {Radius: 1e-9, MinPoints: 2}}
	eachShape(t, slices.Collect(maps.Keys(shapes)), options, func(t *testing.T, dev *engine.Device, c *geom.Cloud, o cluster.Options, want answer) {
		check(t.Context(), t, dev, c, o, want)
	})
}

func TestPointsAtTheRadiusAreApart(t *testing.T) {
	c := geom.NewCloud([]float64{0, 0, 0, 3, 4, 0})
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		check(t.Context(), t, dev, c, cluster.Options{Radius: 5}, answer{[]int32{0, 1}, cluster.Counts{Clusters: 2}})
		check(t.Context(), t, dev, c, cluster.Options{Radius: math.Nextafter(5, 6)}, answer{[]int32{0, 0}, cluster.Counts{Clusters: 1}})
	})
}

func TestSmallClouds(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		r := rand.New(rand.NewPCG(1, 2))
		clouds := []*geom.Cloud{geom.NewCloud([]float64{math.NaN(), 0, 0})}
		for _, n := range []int{0, 1, 2, 16, 17, 25, 49} {
			clouds = append(clouds, cloudOf(n, func(int) geom.Vec3 { return uniform(r) }))
		}
		for _, c := range clouds {
			for _, o := range []cluster.Options{{Radius: 0.3, MinPoints: 1}, {Radius: 0.4, MinPoints: 3}, {Radius: 1e200, MinPoints: 2}, {Radius: 1, MinPoints: math.MaxInt}} {
				check(t.Context(), t, dev, c, o, grow(c, o))
			}
		}
	})
}

// In quadratic time these would not end.
func TestCrowdsAndChains(t *testing.T) {
	const n = 200_000
	r := rand.New(rand.NewPCG(3, 4))
	onSphere := func() geom.Vec3 {
		p := geom.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		return p.Scale(1.00001 / math.Sqrt(p.Dot(p)))
	}
	copies := cloudOf(n, func(int) geom.Vec3 { return mapCorner })
	one, two := answer{make([]int32, n), cluster.Counts{Clusters: 1}}, answer{slices.Repeat([]int32{0, 1}, n/2), cluster.Counts{Clusters: 2}}
	for name, test := range map[string]struct {
		cloud   *geom.Cloud
		options cluster.Options
		want    answer
	}{
		"copies":             {copies, cluster.Options{Radius: 1, MinPoints: 10}, one},
		"too few copies":     {copies, cluster.Options{Radius: 1, MinPoints: n + 1}, answer{slices.Repeat([]int32{-1}, n), cluster.Counts{Noise: n}}},
		"copies at the edge": {cloudOf(n, func(row int) geom.Vec3 { return geom.Vec3{float64(row % 2)} }), cluster.Options{Radius: 1, MinPoints: 10}, two},
		"copies in a sphere": {cloudOf(n, func(row int) geom.Vec3 { return onSphere().Scale(float64(row % 2)) }), cluster.Options{Radius: 1, MinPoints: 1}, two},
		"a wide radius":      {cloudOf(n, func(int) geom.Vec3 { return uniform(r) }), cluster.Options{Radius: 0.7, MinPoints: 10}, one},
		"two crowds":         {cloudOf(n, func(row int) geom.Vec3 { return uniform(r).Add(geom.Vec3{float64(row%2) * 2.15}) }), cluster.Options{Radius: 1, MinPoints: 10}, two},
		"a chain":            {cloudOf(n, func(row int) geom.Vec3 { return geom.Vec3{1, 2, 2}.Scale(float64(row * 7919 % n)) }), cluster.Options{Radius: 4, MinPoints: 3}, one},
	} {
		t.Run(name, func(t *testing.T) {
			devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
				check(t.Context(), t, dev, test.cloud, test.options, test.want)
			})
		})
	}
}

// Even the arrays of one word a point take two segments.
func TestLabelsInSegments(t *testing.T) {
	const n, lines = devicetest.SegmentBytes/4 + 1000, 4
	c := cloudOf(n, func(row int) geom.Vec3 { return geom.Vec3{float64(row / lines), 2 * float64(row%lines)} })
	want := answer{slices.Repeat([]int32{0, 1, 2, 3}, n/lines), cluster.Counts{Clusters: lines}}
	check(t.Context(), t, devicetest.Segmented(t), c, cluster.Options{Radius: 1.5, MinPoints: 3}, want)
}

func TestPartsGiveTheLabelsOfTheWhole(t *testing.T) {
	options := []cluster.Options{{Radius: 0.1, MinPoints: 2}, {Radius: 0.1, MinPoints: 4}}
	eachShape(t, []string{"flat", "lattice", "strays"}, options, func(t *testing.T, dev *engine.Device, c *geom.Cloud, o cluster.Options, want answer) {
		check(outofcore.WithMostRows(t.Context(), 400), t, dev, c, o, want)
	})
}

// The first point past a cut is a core point only by the second, which is out of the part's own reach.
func TestAChainHoldsAcrossCuts(t *testing.T) {
	const n = 1000
	c := cloudOf(n, func(row int) geom.Vec3 { return geom.Vec3{float64(row * 377 % n)} })
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		check(outofcore.WithMostRows(t.Context(), 400), t, dev, c, cluster.Options{Radius: 1.1, MinPoints: 3}, answer{make([]int32, n), cluster.Counts{Clusters: 1}})
	})
}
