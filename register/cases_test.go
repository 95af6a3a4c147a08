package register_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(t *testing.T, name string) *geom.Cloud {
	file := must(format.Open(t.Context(), sharedtest.Path(t, name), format.Options{}))
	defer func() { _ = file.Close() }()
	return must(file.Cloud(t.Context()))
}

// measured returns about so many of a scan's returns at most.
func measured(scan *geom.Cloud, most int) (points []geom.Vec3) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range scan.Len() {
		if p := scan.Point(i); p.IsFinite() && p != (geom.Vec3{}) && random.IntN(scan.Len()) < most {
			points = append(points, p)
		}
	}
	return points
}

func cloudOf(points []geom.Vec3, by geom.Affine) *geom.Cloud {
	xyz := make([]float64, 0, 3*len(points))
	for _, p := range points {
		moved := apply(by, p)
		xyz = append(xyz, moved[:]...)
	}
	return geom.NewCloud(xyz)
}

var unmoved = geom.Affine{Linear: geom.Identity()}

func apply(a geom.Affine, p geom.Vec3) geom.Vec3 { return a.Linear.Apply(p).Add(a.Translation) }

func inverse(a geom.Affine) geom.Affine {
	back := a.Linear.Inverse()
	return geom.Affine{Linear: back, Translation: back.Apply(a.Translation).Scale(-1)}
}

func direction(random *rand.Rand) geom.Vec3 {
	return geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Unit()
}

// motion turns about an axis through a centre, and then shifts.
func motion(centre, axis geom.Vec3, degrees float64, shift geom.Vec3) geom.Affine {
	sine, cosine := math.Sincos(degrees * math.Pi / 180)
	var columns geom.Mat3
	for i, v := range geom.Identity() {
		columns[i] = v.Scale(cosine).Add(axis.Cross(v).Scale(sine)).Add(axis.Scale(axis.Dot(v) * (1 - cosine)))
	}
	turn := columns.Transpose()
	return geom.Affine{Linear: turn, Translation: centre.Sub(turn.Apply(centre)).Add(shift)}
}

// errorOf returns the angle between two motions, and how far apart they put a point.
func errorOf(got, want geom.Affine, at geom.Vec3) (degrees, distance float64) {
	m := got.Linear.Mul(want.Linear.Inverse())
	sine := geom.Vec3{m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]}.Length()
	return math.Atan2(sine, m[0][0]+m[1][1]+m[2][2]-1) * 180 / math.Pi, apply(got, at).Sub(apply(want, at)).Length()
}

// A known is two crops of a scan, of which the source is 15 degrees and a tenth of the scan's size from its place.
type known struct {
	source, target *geom.Cloud
	want           geom.Affine
	// centre is the scan's, where the source has it.
	centre geom.Vec3
	size   float64
}

// newCase crops 30% from opposite or adjacent sides. If isParted, the copies also have no point in common.
func newCase(points []geom.Vec3, random *rand.Rand, isOpposite, isParted bool) known {
	return cropped(points, random, 70, isOpposite, isParted)
}

// cropped is newCase with any percentage kept.
func cropped(points []geom.Vec3, random *rand.Rand, kept int, isOpposite, isParted bool) known {
	box, _ := cloudOf(points, unmoved).Bounds()
	span, centre := box.Max.Sub(box.Min), geom.Vec3{}
	for _, p := range points {
		centre = centre.Add(p.Scale(1 / float64(len(points))))
	}
	var sides []geom.Vec3 // the two on which the scan is longest
	for axis, side := range geom.Identity() {
		if axis != slices.Index(span[:], slices.Min(span[:])) {
			sides = append(sides, side.Scale(float64(2*random.IntN(2)-1)))
		}
	}
	if random.IntN(2) == 0 {
		slices.Reverse(sides)
	}
	if isOpposite {
		sides[1] = sides[0].Scale(-1)
	}
	var crops [2][]geom.Vec3
	for i, side := range sides {
		heights := make([]float64, len(points))
		for k, p := range points {
			heights[k] = p.Dot(side)
		}
		slices.Sort(heights)
		halves := rand.New(rand.NewPCG(3, 4))
		for _, p := range points {
			if isOurs := halves.IntN(2) == i; p.Dot(side) <= heights[len(heights)*kept/100] && (isOurs || !isParted) {
				crops[i] = append(crops[i], p)
			}
		}
	}
	away := motion(centre, direction(random), 15, direction(random).Scale(span.Length()/10))
	return known{cloudOf(crops[0], away), cloudOf(crops[1], unmoved), inverse(away), apply(away, centre), span.Length()}
}
