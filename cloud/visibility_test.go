package cloud_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// scenery builds a cloud from rectangles, in metres around zero.
type scenery struct {
	spacing, noise float64
	isScattered    bool
	mostWrong      float64
	// isLenient allows mostWrong even on an exact lattice.
	isLenient bool
	random    *rand.Rand
	points    []geom.Vec3
}

func newScenery(spacing, noise float64, isScattered bool) *scenery {
	return &scenery{spacing: spacing, noise: noise, isScattered: isScattered, mostWrong: 0.002, random: rand.New(rand.NewPCG(16, 1))}
}

// add samples the parallelogram with a corner and two sides, and returns its rows.
func (s *scenery) add(corner, u, v geom.Vec3) (rows [2]int) {
	return s.addShaped(corner, u, v, func(geom.Vec3) float64 { return 0 })
}

func (s *scenery) addShaped(corner, u, v geom.Vec3, height func(geom.Vec3) float64) (rows [2]int) {
	rows[0] = len(s.points)
	across, along, normal := math.Round(u.Length()/s.spacing), math.Round(v.Length()/s.spacing), u.Cross(v).Unit()
	for i := 0.; i <= across; i++ {
		for j := 0.; j <= along; j++ {
			a, b := i/across, j/along
			if s.isScattered {
				a, b = s.random.Float64(), s.random.Float64()
			}
			p := corner.Add(u.Scale(a)).Add(v.Scale(b))
			s.points = append(s.points, p.Add(normal.Scale(height(p)+s.noise*s.random.NormFloat64())))
		}
	}
	rows[1] = len(s.points)
	return rows
}

func (s *scenery) cloud(place func(geom.Vec3) geom.Vec3) *geom.Cloud {
	var xyz []float64
	for _, p := range s.points {
		p = place(p)
		xyz = append(xyz, p[:]...)
	}
	return geom.NewCloud(xyz)
}

func asItIs(p geom.Vec3) geom.Vec3 { return p }

// sight is what Visibility gives, on the host.
type sight struct {
	visible []uint16
	size    float64
	eyes    []cloud.Eye
}

func look(ctx context.Context, t *testing.T, dev *engine.Device, host *geom.Cloud, size float64, eyes ...geom.Vec3) sight {
	t.Helper()
	points, err := cloud.Stream(ctx, dev, host)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = points.Close() }()
	viewshed, summary, err := cloud.Visibility(ctx, points, cloud.VisibilityOptions{Eyes: eyes, Size: size})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = viewshed.Close() }()
	read, err := viewshed.Read(ctx)
	if err != nil {
		t.Fatal(err)
	}
	got := sight{read.Attributes[len(read.Attributes)-1].Data.([]uint16), summary.Size, summary.Eyes}
	byAny, byEach, err := summary.Count(ctx)
	for _, count := range got.visible {
		byAny, byEach[0] = byAny-int(min(count, 1)), byEach[0]-int(count)
	}
	for _, seen := range byEach[1:] {
		byEach[0] += seen
	}
	if err != nil || byAny != 0 || byEach[0] != 0 {
		t.Errorf("the totals are off the attribute's by %d and %d, with the error %v", byAny, byEach[0], err)
	}
	return got
}

// require checks the rows that pass a test, of which a share may be wrong where there is noise or chance.
func (s *scenery) require(t *testing.T, got sight, what string, rows [2]int, want uint16, where func(p geom.Vec3) bool) {
	t.Helper()
	count, wrong := 0, []geom.Vec3{}
	for row := rows[0]; row < rows[1]; row++ {
		if where == nil || where(s.points[row]) {
			if count++; got.visible[row] != want {
				wrong = append(wrong, s.points[row])
			}
		}
	}
	share := 0.
	if s.noise > 0 || s.isScattered || s.isLenient {
		share = s.mostWrong
	}
	if count == 0 || float64(len(wrong)) > math.Ceil(share*float64(count)) {
		t.Errorf("%s: %d of %d points do not have the count %d at size %g, such as %.2f", what, len(wrong), count, want, got.size, wrong[:min(4, len(wrong))])
	}
}

// eachSampling runs a test on every device, with points on a lattice and scattered, and with and without noise.
func eachSampling(t *testing.T, spacing float64, run func(t *testing.T, dev *engine.Device, s *scenery)) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, noise := range []float64{0, 0.03} {
			for _, isScattered := range []bool{false, true} {
				t.Run(fmt.Sprintf("noise=%g,scattered=%t", noise, isScattered), func(t *testing.T) { run(t, dev, newScenery(spacing, noise, isScattered)) })
			}
		}
	})
}

func TestEvenGroundDoesNotHideItself(t *testing.T) {
	eachSampling(t, 0.5, func(t *testing.T, dev *engine.Device, s *scenery) {
		for i, slope := range []float64{0, 0, 0, 0.002, 0.1, -0.1, 0.7} {
			s.points = nil
			ground := s.add(geom.Vec3{-5, -3, -5 * slope}, geom.Vec3{505, 0, 505 * slope}, geom.Vec3{0, 6, 0})
			// The lowest point sets the faces of the voxels, which thus lie at each quarter of one from the ground.
			s.points = append(s.points, geom.Vec3{-20, 0, -100 - 0.2*float64(i)})
			s.require(t, look(t.Context(), t, dev, s.cloud(asItIs), 0, geom.Vec3{0, 0, 1.7}), fmt.Sprint("slope ", slope), ground, 1, nil)
		}
	})
}

func TestAWallsShadowEndsWhereSimilarTrianglesSay(t *testing.T) {
	const distance, height, eyeHeight, shadowEnd = 20, 3, 5, 50
	eachSampling(t, 0.25, func(t *testing.T, dev *engine.Device, s *scenery) {
		ground := s.add(geom.Vec3{10, -4, 0}, geom.Vec3{50, 0, 0}, geom.Vec3{0, 8, 0})
		wall := s.add(geom.Vec3{distance, -6, 0}, geom.Vec3{0, 12, 0}, geom.Vec3{0, 0, height})
		s.mostWrong = 0.01
		for _, angle := range []float64{0, 0.3, math.Pi / 4} {
			sin, cos := math.Sincos(angle)
			place := func(p geom.Vec3) geom.Vec3 {
				return geom.Vec3{500000 + cos*p[0] - sin*p[1], 4000000 + sin*p[0] + cos*p[1], 100 + p[2]}
			}
			got := look(t.Context(), t, dev, s.cloud(place), 0, place(geom.Vec3{0, 0, eyeHeight}))
			// The shadow grows by 25 m for each metre of the wall, whose highest scattered points may be 15 cm short.
			short, foot := got.size, 0.1+10*s.noise
			if s.isScattered {
				short = 4
			}
			s.require(t, got, "the wall", wall, 1, func(p geom.Vec3) bool { return math.Abs(p[1]) < 3 && p[2] >= s.noise })
			s.require(t, got, "before it", ground, 1, func(p geom.Vec3) bool { return p[0] < distance })
			s.require(t, got, "in its shadow", ground, 0, func(p geom.Vec3) bool { return p[0] > distance+foot && p[0] < shadowEnd-short })
			s.require(t, got, "right behind it", ground, 0, func(p geom.Vec3) bool { return p[0] > distance+foot && p[0] < distance+1 })
			s.require(t, got, "past the shadow", ground, 1, func(p geom.Vec3) bool { return p[0] > shadowEnd+got.size })
		}
	})
}

func TestAWallCastsItsWholeShadowAtAnySpacing(t *testing.T) {
	const distance, halfWidth, height, eyeHeight = 15, 5, 5, 1.7
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, spacing := range []float64{0.05, 0.1, 0.5, 1.25} {
			for _, angle := range []float64{0, 0.4, math.Pi / 2} {
				s := newScenery(0.25, 0, false)
				ground := s.add(geom.Vec3{0, -15, 0}, geom.Vec3{35, 0, 0}, geom.Vec3{0, 30, 0})
				s.spacing, s.isLenient, s.mostWrong = spacing, true, 0.001 // A few points at the wall's foot are misjudged.
				s.add(geom.Vec3{distance, -halfWidth, 0}, geom.Vec3{0, 2 * halfWidth, 0}, geom.Vec3{0, 0, height})
				sin, cos := math.Sincos(angle)
				turned := s.cloud(func(p geom.Vec3) geom.Vec3 { return geom.Vec3{cos*p[0] - sin*p[1], sin*p[0] + cos*p[1], p[2]} })
				got, what := look(t.Context(), t, dev, turned, 0, geom.Vec3{0, 0, eyeHeight}), fmt.Sprintf("a spacing of %g, turned by %.1f", spacing, angle)
				// past is how far the line of sight passes the wall's end.
				past := func(p geom.Vec3) float64 { return math.Abs(p[1])*distance/p[0] - halfWidth }
				s.require(t, got, what+": the shadow", ground, 0, func(p geom.Vec3) bool { return p[0] > distance+got.size && past(p) < -got.size/8 })
				s.require(t, got, what+": the rest", ground, 1, func(p geom.Vec3) bool { return p[0] < distance-got.size || past(p) > got.size })
			}
		}
	})
}

func TestLeavesAndStraysDoNotEnlargeTheDefaultSize(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, _, _ := yard(0)
		for range 250 {
			s.points = append(s.points, geom.Vec3{30 * s.random.Float64(), 6*s.random.Float64() - 3, 5 + 5*s.random.Float64()})
		}
		if got := look(t.Context(), t, dev, s.cloud(asItIs), 0, yardEye); got.size > 2.5*s.spacing {
			t.Errorf("the size is %g", got.size)
		}
	})
}

func TestAHouseShowsTheWallsThatFaceTheEye(t *testing.T) {
	eachSampling(t, 0.2, func(t *testing.T, dev *engine.Device, s *scenery) {
		u, v, up := geom.Vec3{16, 12, 0}, geom.Vec3{-3.6, 4.8, 0}, geom.Vec3{0, 0, 6}
		ground := s.add(geom.Vec3{-8, -4, 0}, geom.Vec3{28, 0, 0}, geom.Vec3{0, 24, 0})
		front, side, back, roof := s.add(geom.Vec3{}, u, up), s.add(geom.Vec3{}, v, up), s.add(v, u, up), s.add(up, u, v)
		// The front is seen at 3 to 6 degrees.
		got := look(t.Context(), t, dev, s.cloud(asItIs), 0, u.Scale(-1).Sub(v.Scale(1./3)).Add(geom.Vec3{0, 0, 1.7}))
		// A cell has two planes at most, so what lies near a corner of the house may be wrong.
		isOffCorners := func(p geom.Vec3) bool {
			for corner := range 8 {
				if at := u.Scale(float64(corner & 1)).Add(v.Scale(float64(corner >> 1 & 1))).Add(up.Scale(float64(corner >> 2))); p.Sub(at).Length() < 4*got.size {
					return false
				}
			}
			return true
		}
		isInside := func(p geom.Vec3) bool {
			a, b := p.Dot(u.Unit()), p.Dot(v.Unit())
			return min(a, 20-a, b, 6-b) > 2*got.size && isOffCorners(p)
		}
		s.mostWrong = 0.01
		s.require(t, got, "the front", front, 1, func(p geom.Vec3) bool { return math.Abs(p[2]-3) < 3-3*got.size })
		s.require(t, got, "the side", side, 1, func(p geom.Vec3) bool { return p[2] < 6-2*got.size && isOffCorners(p) })
		s.require(t, got, "the back", back, 0, func(p geom.Vec3) bool { return p.Dot(u.Unit()) > 2*got.size && isOffCorners(p) })
		s.require(t, got, "the roof", roof, 0, isInside)
		s.require(t, got, "the floor", ground, 0, isInside)
	})
}

func TestAHillHidesItsFarSide(t *testing.T) {
	eachSampling(t, 0.5, func(t *testing.T, dev *engine.Device, s *scenery) {
		for _, top := range []float64{1.5, 10} {
			s.points = nil
			eye := geom.Vec3{0, 0, 1.7}
			height := func(p geom.Vec3) float64 { return top * math.Exp(-(p[0]-100)*(p[0]-100)/1000) }
			ground := s.addShaped(geom.Vec3{0, -6, 0}, geom.Vec3{250, 0, 0}, geom.Vec3{0, 12, 0}, height)
			// depth is how far the line of sight to a place goes under the ground.
			depth := func(p geom.Vec3) (deepest float64) {
				for share := 0.01; share < 1; share += 0.01 {
					deepest = max(deepest, height(p.Scale(share))-eye[2]-share*(height(p)-eye[2]))
				}
				return deepest
			}
			got := look(t.Context(), t, dev, s.cloud(asItIs), 0, eye)
			s.require(t, got, "the near side", ground, 1, func(p geom.Vec3) bool { return p[0] < 85 })
			s.require(t, got, "the far side", ground, 0, func(p geom.Vec3) bool { return math.Abs(p[1]) < 5 && depth(p) > 0.06+6*s.noise })
		}
	})
}

func TestOneSeesUnderABridgeAndACrown(t *testing.T) {
	eachSampling(t, 0.25, func(t *testing.T, dev *engine.Device, s *scenery) {
		ground := s.add(geom.Vec3{0, -5, 0}, geom.Vec3{40, 0, 0}, geom.Vec3{0, 10, 0})
		deck := s.add(geom.Vec3{10, -7, 3}, geom.Vec3{8, 0, 0}, geom.Vec3{0, 14, 0})
		crown := geom.Vec3{30, 0, 5}
		for range 8000 {
			if p := (geom.Vec3{s.random.Float64() - 0.5, s.random.Float64() - 0.5, s.random.Float64() - 0.5}); p.Length() < 0.5 {
				s.points = append(s.points, crown.Add(p.Scale(6)))
			}
		}
		got := look(t.Context(), t, dev, s.cloud(asItIs), 0, geom.Vec3{0, 0, 1.7})
		s.require(t, got, "the ground from the side", ground, 1, nil)
		s.require(t, got, "the deck from below", deck, 1, nil)
		got = look(t.Context(), t, dev, s.cloud(asItIs), 0, geom.Vec3{20, 0, 1e4})
		toTrunk := func(p geom.Vec3) float64 { return math.Hypot(p[0]-crown[0], p[1]) }
		s.require(t, got, "what is covered", ground, 0, func(p geom.Vec3) bool { return math.Abs(p[0]-14) < 4-got.size || toTrunk(p) < 3-got.size })
		s.require(t, got, "what is open", ground, 1, func(p geom.Vec3) bool { return math.Abs(p[0]-14) > 4+got.size && toTrunk(p) > 3+2*got.size })
	})
}

// yard is ground with a wall at x = 10, which hides it from yardEye as far as x = 20.
func yard(noise float64) (s *scenery, ground, wall [2]int) {
	s = newScenery(0.25, noise, noise > 0)
	return s, s.add(geom.Vec3{0, -3, 0}, geom.Vec3{30, 0, 0}, geom.Vec3{0, 6, 0}), s.add(geom.Vec3{10, -5, 0}, geom.Vec3{0, 10, 0}, geom.Vec3{0, 0, 2})
}

var yardEye = geom.Vec3{0, 0, 4}

func (s *scenery) requireShadow(t *testing.T, got sight, ground [2]int) {
	t.Helper()
	s.require(t, got, "the shadow", ground, 0, func(p geom.Vec3) bool { return p[0] > 10 && p[0] < 19.9 })
	s.require(t, got, "the rest", ground, 1, func(p geom.Vec3) bool { return p[0] < 10 || p[0] > 20.2 })
}

func TestVisibilityCountsEyes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, ground, _ := yard(0)
		got := look(t.Context(), t, dev, s.cloud(asItIs), 0, yardEye, geom.Vec3{25, 0, 1}, geom.Vec3{15, 0, 1e9})
		s.require(t, got, "up to the shadow's end", ground, 2, func(p geom.Vec3) bool { return p[0] != 10 && p[0] < 19.9 })
		s.require(t, got, "past it", ground, 3, func(p geom.Vec3) bool { return p[0] > 20.2 })
	})
}

func TestVisibilityAtOtherSizesUnitsAndPrecisions(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, ground, _ := yard(0)
		s.requireShadow(t, look(t.Context(), t, dev, s.cloud(asItIs), s.spacing, yardEye), ground)

		var singles []float32
		for _, x := range s.cloud(asItIs).Points.Data.([]float64) {
			singles = append(singles, float32(x))
		}
		inMetres := look(t.Context(), t, dev, geom.NewCloud(singles), 0, yardEye)
		s.requireShadow(t, inMetres, ground)

		inFeet := func(p geom.Vec3) geom.Vec3 { return geom.Vec3{p[0], p[1], p[2] / 0.3048} }
		mixed := s.cloud(inFeet)
		mixed.Georeference = &geom.Georeference{Unit: "metre", HeightUnit: "foot"}
		if got := look(t.Context(), t, dev, mixed, 0, inFeet(yardEye)); got.size != inMetres.size || !slices.Equal(got.visible, inMetres.visible) {
			t.Errorf("heights in feet give the size %g for %g, or other counts", got.size, inMetres.size)
		}
	})
}

func TestNoiseAndWithheldPointsHideNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, ground, wall := yard(0)
		for name, values := range map[string][]uint8{"classification": {7, 18}, "classification_flags": {4}, "withheld": {1}} {
			host, marks := s.cloud(asItIs), make([]uint8, len(s.points))
			for row := wall[0]; row < wall[1]; row++ {
				marks[row] = values[row%len(values)]
			}
			host.Attributes = []geom.NamedArray{{Name: name, Array: geom.NewArray(marks, len(marks))}}
			s.require(t, look(t.Context(), t, dev, host, 0, yardEye), name, ground, 1, nil)
		}
	})
}

func TestVisibilityOfOddClouds(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, ground, _ := yard(0)
		onMap := func(p geom.Vec3) geom.Vec3 { return p.Add(geom.Vec3{5e5, 4e6, 0}) }
		s.points = append(s.points, geom.Vec3{math.NaN(), 0, 0}, geom.Vec3{0, math.Inf(1), 0}, geom.Vec3{-5e5, -4e6, 0}, geom.Vec3{0, 0, 1e300}, geom.Vec3{1e12, 0, -1e12 / 3})
		got := look(t.Context(), t, dev, s.cloud(onMap), 0, onMap(yardEye))
		if s.requireShadow(t, got, ground); !slices.Equal(got.visible[len(s.points)-5:], []uint16{0, 0, 1, 1, 0}) {
			t.Errorf("the odd points have the counts %v", got.visible[len(s.points)-5:])
		}
		for _, c := range []struct {
			xyz  []float64
			want []uint16
		}{{nil, nil}, {[]float64{math.NaN(), 0, 0}, []uint16{0}}, {yardEye[:], []uint16{1}}, {make([]float64, 60), slices.Repeat([]uint16{1}, 20)}} {
			if got := look(t.Context(), t, dev, geom.NewCloud(c.xyz), 0, yardEye); !slices.Equal(got.visible, c.want) {
				t.Errorf("%v have the counts %v", c.xyz, got.visible)
			}
		}
	})
}

func TestEyesInOddPlaces(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		s, ground, _ := yard(0)
		got := look(t.Context(), t, dev, s.cloud(asItIs), 0, geom.Vec3{9.95, 0, 0.05})
		s.require(t, got, "on the eye's side of the wall", ground, 1, func(p geom.Vec3) bool { return p[0] < 10 })
		s.require(t, got, "on the other", ground, 0, func(p geom.Vec3) bool { return p[0] > 10 })
		eyes := look(t.Context(), t, dev, s.cloud(asItIs), 0, yardEye, geom.Vec3{5, 0, -2}, geom.Vec3{-100, 0, -2}, geom.Vec3{5e5, 4e6, 2}).eyes
		if eyes[1].Depth = math.Round(100*eyes[1].Depth) / 100; !slices.Equal(eyes, []cloud.Eye{{}, {Depth: 2}, {}, {IsAway: true}}) {
			t.Errorf("got %v", eyes)
		}
	})
}

func TestVisibilityIsAlikeInPartsAndOnEveryDevice(t *testing.T) {
	s, _, _ := yard(0.03)
	for range 3000 { // a bush, and a block that is a part by itself
		s.points = append(s.points, geom.Vec3{4 + 2*s.random.Float64(), s.random.Float64(), 2 * s.random.Float64()}, geom.Vec3{3, 0, 3 + s.random.Float64()/100})
	}
	var onCPU []uint16
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		whole := look(t.Context(), t, dev, s.cloud(asItIs), 0, yardEye, geom.Vec3{25, 2, 1})
		if parts := look(outofcore.WithMostRows(t.Context(), 2000), t, dev, s.cloud(asItIs), 0, yardEye, geom.Vec3{25, 2, 1}); !slices.Equal(parts.visible, whole.visible) {
			t.Error("the parts give other counts than the whole")
		}
		if onCPU == nil {
			onCPU = whole.visible
		}
		differing := 0
		for row, count := range whole.visible {
			if count != onCPU[row] {
				differing++
			}
		}
		if differing > len(onCPU)/1000 {
			t.Errorf("%d of %d counts differ from cpu's", differing, len(onCPU))
		}
	})
}
