package register_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/register"
)

var methods = []register.Method{register.PointToPlane, register.PointToPoint, register.Generalized}

func openCPU(t *testing.T, hostMemory int64) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu", HostMemory: hostMemory}))
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func requireFit(t *testing.T, fit register.Result, want geom.Affine, at geom.Vec3, mostDegrees, mostDistance float64) {
	t.Helper()
	if degrees, distance := errorOf(fit.Transformation, want, at); !(degrees <= mostDegrees && distance <= mostDistance && fit.Converged) {
		t.Errorf("it is %.3g degrees and %.3g off: %+v", degrees, distance, fit)
	}
}

// surface returns random points of a shape, whose u and v are from 0 to 1, with noise along each axis.
func surface(seed uint64, count int, noise float64, at func(u, v float64) geom.Vec3) []geom.Vec3 {
	random, points := rand.New(rand.NewPCG(seed, 1)), make([]geom.Vec3, count)
	for i := range points {
		points[i] = at(random.Float64(), random.Float64()).Add(geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Scale(noise))
	}
	return points
}

func hills(u, v float64) geom.Vec3 {
	return geom.Vec3{10 * u, 10 * v, 1 + math.Sin(7*u)*math.Cos(5*v+u)}
}

var nudge = motion(geom.Vec3{5, 5, 1}, geom.Vec3{1, 2, 3}.Unit(), 4, geom.Vec3{0.3, -0.2, 0.2})

func TestTheSweepsMeet(t *testing.T) {
	source, target := read(t, "work/align/source.ply"), read(t, "work/align/target.ply")
	want := must(format.ReadAffine(sharedtest.Path(t, "work/align/T_target_source.txt")))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, method := range methods {
			if devicetest.GPU(dev) == nil || method == register.PointToPlane {
				requireFit(t, must(register.Align(t.Context(), dev, source, target, register.Options{Method: method})), want, geom.Vec3{}, 0.3, 0.03)
			}
		}
	})
}

func TestCroppedScansAreFoundFromAfar(t *testing.T) {
	cpu := openCPU(t, 0)
	for seed, name := range []string{"e57/bunnyInt32.e57", "ply/horse.ply", "laz/indoor.laz", "laz/autzen_trim.laz", "bin/kitti_000008.bin", "pcd/samp11-utm.pcd"} {
		t.Run(name, func(t *testing.T) {
			c := newCase(measured(read(t, "data/"+name), 60000), rand.New(rand.NewPCG(uint64(seed), 7)), seed%3 != 2, seed%2 == 1)
			requireFit(t, must(register.Align(t.Context(), cpu, c.source, c.target, register.Options{})), c.want, c.centre, 0.1, c.size/1000)
		})
	}
}

func TestManyStartsFindWhatOneDoesNot(t *testing.T) {
	c := newCase(measured(read(t, "data/bin/kitti_000008.bin"), 20000), rand.New(rand.NewPCG(2, 7)), false, false)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		requireFit(t, must(register.Align(t.Context(), dev, c.source, c.target, register.Options{})), c.want, c.centre, 0.1, c.size/1000)
	})
}

func TestAnyUnitAndPlaceGiveTheSameFit(t *testing.T) {
	points := surface(1, 1500, 0, hills)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for i, unit := range []float64{1e-6, 1, 1e6} {
			place := geom.Affine{Linear: geom.Mat3{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}}, Translation: geom.Vec3{5e5, 6e6, 100}.Scale(unit)}
			fit := must(register.Align(t.Context(), dev, cloudOf(points, nudge.Then(place)), cloudOf(points, place), register.Options{Method: methods[i]}))
			requireFit(t, fit, inverse(place).Then(inverse(nudge)).Then(place), place.Translation, 1e-3, 1e-4*unit)
		}
	})
}

func TestFitnessIsThatOfBruteForce(t *testing.T) {
	source, target := surface(1, 1000, 0.01, hills), surface(2, 1500, 0.01, hills)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		fit := must(register.Align(t.Context(), dev, cloudOf(source, nudge), cloudOf(target, unmoved), register.Options{Initial: new(inverse(nudge)), MaxDistance: 0.2}))
		requireFit(t, fit, inverse(nudge), geom.Vec3{5, 5, 1}, 0.1, 0.01)
		inliers, squares := 0.0, 0.0
		for _, p := range source {
			p, least := apply(nudge.Then(fit.Transformation), p), math.Inf(1)
			for _, q := range target {
				least = min(least, p.Sub(q).Length())
			}
			if least <= 0.2 {
				inliers, squares = inliers+1, squares+least*least
			}
		}
		if fit.Distance != 0.2 || inliers > 900 || fit.Fitness != inliers/1000 || math.Abs(fit.InlierRMSE-math.Sqrt(squares/inliers)) > 1e-5 {
			t.Errorf("got %+v, want %v inliers at %v", fit, inliers, math.Sqrt(squares/inliers))
		}
	})
}

func TestWhatWasNotMeasuredIsIgnored(t *testing.T) {
	points, sensor := surface(1, 1500, 0, hills), geom.Vec3{5, 5, 3}
	spoiled := func(by geom.Affine) *geom.Cloud {
		xyz, withheld := cloudOf(points, by).Points.Data.([]float64), make([]uint8, len(points))
		for _, p := range points {
			xyz = append(xyz, 0, 0, 0, sensor[0], sensor[1], sensor[2], math.NaN(), 1, math.Inf(1), p[0], p[1], p[2]+0.5)
			withheld = append(withheld, 0, 0, 0, 1)
		}
		c := geom.NewCloud(xyz)
		c.Attributes = []geom.NamedArray{{Name: "withheld", Array: geom.NewArray(withheld, len(withheld))}}
		c.Viewpoint = &geom.Viewpoint{Pose: geom.Pose{Rotation: geom.Identity(), Position: sensor}, Coordinates: geom.WorldCoordinates}
		return c
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		clean := must(register.Align(t.Context(), dev, cloudOf(points, nudge), cloudOf(points, unmoved), register.Options{}))
		fit := must(register.Align(outofcore.WithMostRows(t.Context(), 1000), dev, spoiled(nudge), spoiled(unmoved), register.Options{}))
		if !fit.Converged || fit.Transformation != clean.Transformation || fit.Fitness != 1 {
			t.Errorf("got %+v, want %+v", fit, clean)
		}
	})
}

func TestLargeCloudsAreThinned(t *testing.T) {
	small := openCPU(t, 16<<20)
	source, target := surface(1, 100000, 0.005, hills), append(surface(2, 100000, 0.005, hills), geom.Vec3{1e30, 0, 0})
	fit := must(register.Align(t.Context(), small, cloudOf(append(source, geom.Vec3{-1e9, 5, 5}), nudge), cloudOf(target, unmoved), register.Options{}))
	if requireFit(t, fit, inverse(nudge), geom.Vec3{5, 5, 1}, 0.02, 0.002); !fit.Thinned {
		t.Error("it does not say that it thinned them")
	}
}

func TestAScanMeetsAFewLargeTriangles(t *testing.T) {
	corner := &geom.Mesh{Triangles: []uint32{0, 1, 2, 0, 2, 3, 0, 3, 1}}
	scan := surface(1, 3000, 0.005, func(u, v float64) geom.Vec3 {
		face, along := math.Modf(3 * u)
		var p geom.Vec3
		p[int(face)], p[(int(face)+1)%3] = 4*along, 3*v
		return p
	})
	place := geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{5e5, 6e6, 100}}
	corner.Vertices = *cloudOf([]geom.Vec3{{}, {12, 0, 0}, {0, 9, 0}, {0, 0, 7}}, place)
	away := motion(geom.Vec3{1, 1, 1}, geom.Vec3{3, -1, 2}.Unit(), 15, geom.Vec3{0.4, 0.3, -0.4})
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, method := range methods {
			fit := must(register.AlignToMesh(t.Context(), dev, cloudOf(scan, away.Then(place)), corner, register.Options{Method: method}))
			requireFit(t, fit, inverse(place).Then(inverse(away)).Then(place), place.Translation, 0.05, 0.003)
			if fit.Fitness != 1 || math.Abs(fit.InlierRMSE-0.005) > 0.0005 {
				t.Errorf("the distances are not those to the triangles: %+v", fit)
			}
		}
	})
}

func TestFreeDirectionsAreNamedAndHeld(t *testing.T) {
	x, y, z := geom.Vec3{1, 0, 0}, geom.Vec3{0, 1, 0}, geom.Vec3{0, 0, 1}
	for name, shape := range map[string]struct {
		at            func(u, v float64) geom.Vec3
		slides, turns []geom.Vec3
		// held is the part of the shift that the shape can tell.
		held geom.Vec3
	}{
		"plane": {func(u, v float64) geom.Vec3 { return geom.Vec3{10*u - 5, 10*v - 5, 0} }, []geom.Vec3{x, y}, []geom.Vec3{z}, z},
		"corridor": {func(u, v float64) geom.Vec3 {
			side, along := math.Modf(4 * v)
			return []geom.Vec3{{0, 2*along - 1, -1}, {0, 2*along - 1, 1}, {0, -1, 2*along - 1}, {0, 1, 2*along - 1}}[int(side)].Add(x.Scale(12*u - 6))
		}, []geom.Vec3{x}, nil, y.Add(z)},
		"cylinder": {func(u, v float64) geom.Vec3 {
			return geom.Vec3{2 * math.Cos(2*math.Pi*u), 2 * math.Sin(2*math.Pi*u), 10*v - 5}
		}, []geom.Vec3{z}, []geom.Vec3{z}, x.Add(y)},
		"sphere": {func(u, v float64) geom.Vec3 {
			r := math.Sqrt(1 - (2*v-1)*(2*v-1))
			return geom.Vec3{r * math.Cos(2*math.Pi*u), r * math.Sin(2*math.Pi*u), 2*v - 1}.Scale(4)
		}, nil, []geom.Vec3{x, y, z}, geom.Vec3{1, 1, 1}},
	} {
		check := func(t *testing.T, dev *engine.Device, count int, noise float64, targetSeed uint64) {
			shift := geom.Vec3{0.4, 0.2, 0.3}
			source := cloudOf(surface(1, count, noise, shape.at), geom.Affine{Linear: geom.Identity(), Translation: shift})
			fit := must(register.Align(t.Context(), dev, source, cloudOf(surface(targetSeed, count, noise, shape.at), unmoved), register.Options{}))
			want := geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{-shift[0] * shape.held[0], -shift[1] * shape.held[1], -shift[2] * shape.held[2]}}
			degrees, distance := errorOf(fit.Transformation, want, shift)
			axes := append(shape.slides[:len(shape.slides):len(shape.slides)], shape.turns...)
			isRight := !fit.Converged && len(fit.Free) == len(axes) && degrees < 0.5 && distance < 0.03
			for i := 0; isRight && i < len(axes); i++ {
				isRight = fit.Free[i].IsTurn == (i >= len(shape.slides)) && fit.Free[i].Axis.Dot(axes[i]) > 0.99
			}
			if !isRight {
				t.Errorf("with %d points of noise %g, it drifted by %.3g degrees and %.3g: %+v", count, noise, degrees, distance, fit)
			}
		}
		t.Run(name, func(t *testing.T) {
			devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
				if devicetest.GPU(dev) == nil {
					check(t, dev, 5000, 0, 1)
					check(t, dev, 3000, 0.02, 1)
					check(t, dev, 40000, 0.05, 2)
				} else if name == "corridor" {
					check(t, dev, 2000, 0.01, 2)
				}
			})
		})
	}
}

func TestCloudsThatDoNotMeetAreNoFit(t *testing.T) {
	points := surface(1, 1000, 0, hills)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, options := range []register.Options{{Initial: &geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{500, 0, 0}}},
			{Initial: &geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{0, 0, 3}}, MaxDistance: 0.1}} {
			fit := must(register.Align(t.Context(), dev, cloudOf(points, unmoved), cloudOf(points, unmoved), options))
			if fit.Converged || fit.Fitness != 0 || fit.Transformation != *options.Initial {
				t.Errorf("got %+v", fit)
			}
		}
	})
}

func TestUnlikeShapesAreNoFit(t *testing.T) {
	cpu := openCPU(t, 0)
	fog := func(seed uint64) *geom.Cloud {
		return cloudOf(surface(seed, 3000, 1, func(_, _ float64) geom.Vec3 { return geom.Vec3{} }), unmoved)
	}
	if fit := must(register.Align(t.Context(), cpu, fog(1), fog(2), register.Options{})); fit.Converged {
		t.Errorf("got %+v", fit)
	}
}

// Each pair has ground and walls that can be laid on each other, and shares a narrow strip of its scene or nothing.
func TestAWrongFitHasNotConverged(t *testing.T) {
	const kitti, room, sweep = "data/bin/kitti_000008.bin", "data/pcd/room_scan1.pcd", "work/align/target.ply"
	cpu := openCPU(t, 0)
	for name, c := range map[string]struct {
		file         string
		points, kept int
		seed         uint64
		// reach is MaxDistance, as a share of the scan's size.
		reach float64
	}{
		"two ends of a street":             {kitti, 15000, 45, 104, 0},
		"two ends of a room":               {room, 1000, 45, 106, 0},
		"a narrow strip":                   {room, 15000, 57, 106, 0},
		"sparse, and all within the reach": {sweep, 4000, 57, 107, 0},
		"a start that is beyond the reach": {room, 5000, 70, 306, 0.02},
		"two ends within a long reach":     {sweep, 5000, 45, 107, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			k := cropped(measured(read(t, c.file), c.points), rand.New(rand.NewPCG(c.seed, 7)), c.kept, true, true)
			fit := must(register.Align(t.Context(), cpu, k.source, k.target, register.Options{MaxDistance: c.reach * k.size}))
			if fit.Converged {
				requireFit(t, fit, k.want, k.centre, 1, k.size/200)
			}
		})
	}
}

// The rings that a spinning scanner draws on the ground meet where it has not moved at all.
func TestAShortReachDoesNotVouchForTheRings(t *testing.T) {
	source, target := read(t, "work/align/source.ply"), read(t, "work/align/target.ply")
	if fit := must(register.Align(t.Context(), openCPU(t, 0), source, target, register.Options{MaxDistance: 0.1})); fit.Converged {
		requireFit(t, fit, must(format.ReadAffine(sharedtest.Path(t, "work/align/T_target_source.txt"))), geom.Vec3{}, 0.3, 0.03)
	}
}

func TestARepeatingSceneIsAmbiguousUnlessTheStartIsHeld(t *testing.T) {
	ripples := func(seed uint64, from float64) *geom.Cloud {
		return cloudOf(surface(seed, 2500, 0.003, func(u, v float64) geom.Vec3 {
			x := from + 10*u
			return geom.Vec3{x, 5 * v, 1 + 0.25*math.Sin(4*x) + math.Sin(5*v*v)}
		}), unmoved)
	}
	cpu := openCPU(t, 0)
	source, target := ripples(1, 0), ripples(2, 2.5)
	if fit := must(register.Align(t.Context(), cpu, source, target, register.Options{})); fit.Converged || !fit.Ambiguous {
		t.Errorf("got %+v", fit)
	}
	requireFit(t, must(register.Align(t.Context(), cpu, source, target, register.Options{MaxDistance: 0.2})), unmoved, geom.Vec3{5, 2, 1}, 0.2, 0.02)
}

func TestBadInputIsRefused(t *testing.T) {
	cpu := openCPU(t, 0)
	points := surface(1, 500, 0, hills)
	in := func(unit, heightUnit string) *geom.Cloud {
		c := cloudOf(points, unmoved)
		c.Georeference = &geom.Georeference{Unit: unit, HeightUnit: heightUnit}
		return c
	}
	plain, copies := in("", ""), surface(1, 100, 0, func(_, _ float64) geom.Vec3 { return geom.Vec3{1, 2, 3} })
	for words, c := range map[string]struct {
		source, target *geom.Cloud
		options        register.Options
	}{
		"--scale 0.3048":     {source: in("foot", ""), target: in("metre", "")},
		"--scale 1,1,0.3048": {source: plain, target: in("metre", "foot")},
		"degrees":            {source: in("degree", ""), target: plain},
		"source has too few": {source: geom.NewCloud([]float32{}), target: plain},
		"target has too few": {source: plain, target: geom.NewCloud(make([]float32, 300))},
		"all in one place":   {source: cloudOf(copies, unmoved), target: plain},
		"distance is NaN":    {plain, plain, register.Options{MaxDistance: math.NaN()}},
		"no method":          {plain, plain, register.Options{Method: 3}},
	} {
		if _, err := register.Align(t.Context(), cpu, c.source, c.target, c.options); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
