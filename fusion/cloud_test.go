package fusion_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
)

// ball returns random points on a sphere of radius 1, and their normals. Their red follows their height.
func ball(centre geom.Vec3, count int) (points *geom.Cloud, outward []float64) {
	random := rand.New(rand.NewPCG(5, 6))
	var xyz []float64
	var colors []float32
	for range count {
		n := geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Unit()
		p := centre.Add(n)
		xyz, outward, colors = append(xyz, p[:]...), append(outward, n[:]...), append(colors, float32(1+n[2])/2, 0.25, 1)
	}
	points = geom.NewCloud(xyz)
	points.Colors = colors
	return points, outward
}

func meshOfCloud(ctx context.Context, dev *engine.Device, host *geom.Cloud, size float64) (*geom.Mesh, float64, error) {
	mesh, summary, err := fusion.MeshCloud(ctx, dev, host, fusion.CloudOptions{Size: size})
	return mesh, summary.Size, err
}

func requireSolidOf(t *testing.T, mesh *geom.Mesh, err error, volume float64) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if err := meshtest.CheckSolid(mesh); err != nil || math.Abs(meshtest.Volume(mesh)/volume-1) > 0.02 {
		t.Fatalf("the volume is %g, want %g; %v", meshtest.Volume(mesh), volume, err)
	}
}

func TestPointsWithoutAColourDarkenNoSurface(t *testing.T) {
	points, _ := ball(onTheMap, 5000)
	none := float32(math.Copysign(0, -1))
	points.PartlyColored, points.Colors = true, slices.Repeat([]float32{1, 0.5, 0, none, none, none}, 2500)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		mesh, _, err := meshOfCloud(t.Context(), dev, points, 0)
		requireSolidOf(t, mesh, err, 4*math.Pi/3)
		for color := range slices.Chunk(mesh.Vertices.Colors, 3) {
			if math.Abs(float64(color[0])-1) > 1e-3 || math.Abs(float64(color[1])-0.5) > 1e-3 {
				t.Fatalf("a vertex has the colour %v", color)
			}
		}
	})
}

func TestABallOfPointsBecomesAColouredSolid(t *testing.T) {
	points, _ := ball(onTheMap, 5000)
	// One point strays, one is not finite, and withheld ones make a second ball.
	other, _ := ball(onTheMap.Add(geom.Vec3{3, 0, 0}), 500)
	points.Points = geom.NewArray(slices.Concat([]float64{0, 0, 0, math.NaN(), 1, 1}, points.Points.Data.([]float64), other.Points.Data.([]float64)), 5502, 3)
	points.Colors = slices.Concat(make([]float32, 6), points.Colors, other.Colors)
	points.Attributes = []geom.NamedArray{{Name: "withheld", Array: geom.NewArray(append(make([]uint8, 5002), bytes.Repeat([]uint8{1}, 500)...), 5502)}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		mesh, size, err := meshOfCloud(t.Context(), dev, points, 0)
		requireSolidOf(t, mesh, err, 4*math.Pi/3)
		if spacing := math.Sqrt(4 * math.Pi / 5000); math.Abs(size/spacing-1) > 0.1 {
			t.Errorf("the size is %g for a spacing of %g", size, spacing)
		}
		for i := range mesh.Vertices.Len() {
			p, rgb := mesh.Vertices.Point(i).Sub(onTheMap), mesh.Vertices.Colors[3*i:]
			if math.Abs(p.Length()-1) > size/4 || math.Abs(float64(rgb[0])-(1+p[2])/2) > size || math.Abs(float64(rgb[1])-0.25) > 1e-4 {
				t.Fatalf("a vertex lies at %v in the colour %v", p, rgb[:3])
			}
		}
	})
}

func TestACloudsOwnNormalsChooseTheSide(t *testing.T) {
	cpu := openDevice(t, engine.Options{Device: "cpu"})
	points, outward := ball(geom.Vec3{}, 4000)
	for factor, side := range map[float64]float64{2: 1, -1: -1, 0: 1} {
		given := slices.Clone(outward)
		for i := range given {
			given[i] *= factor
		}
		points.Attributes = []geom.NamedArray{
			{Name: "intensity", Array: geom.NewArray(make([]uint16, 4000), 4000)}, {Name: "normals", Array: geom.NewArray(given, 4000, 3)},
		}
		mesh, _, err := meshOfCloud(t.Context(), cpu, points, 0.07)
		if err != nil || math.Abs(meshtest.Volume(mesh)/(4*math.Pi/3)-side) > 0.02 {
			t.Fatalf("normals times %g give the wrong volume, or %v", factor, err)
		}
	}
}

func TestATorusIsClosedAtAnySizeAndHoweverItIsCut(t *testing.T) {
	cpu, random := openDevice(t, engine.Options{Device: "cpu"}), rand.New(rand.NewPCG(7, 8))
	var xyz []float32
	for range 12000 {
		sinA, cosA := math.Sincos(2 * math.Pi * random.Float64())
		sinB, cosB := math.Sincos(2 * math.Pi * random.Float64())
		xyz = append(xyz, float32((2.5+cosB)*cosA), float32((2.5+cosB)*sinA), float32(sinB))
	}
	for _, size := range []float64{0, 0.04, 0.1} {
		mesh, _, err := meshOfCloud(t.Context(), cpu, geom.NewCloud(xyz), size)
		requireSolidOf(t, mesh, err, 2*math.Pi*math.Pi*2.5)
		if size == 0.1 {
			if cut, _, err := meshOfCloud(outofcore.WithMostRows(t.Context(), 3000), cpu, geom.NewCloud(xyz), size); err != nil || !reflect.DeepEqual(cut, mesh) {
				t.Errorf("the parts give another mesh, or %v", err)
			}
		}
	}
}

func TestTerrainIsOpenAtItsEdgeAlone(t *testing.T) {
	const side, spacing = 60, 0.5
	cpu, random := openDevice(t, engine.Options{Device: "cpu"}), rand.New(rand.NewPCG(9, 10))
	height := func(x, y float64) float64 { return 2 * math.Sin(x/7) * math.Cos(y/9) }
	var xyz []float64
	for range int(side * side / spacing / spacing) {
		x, y := side*random.Float64(), side*random.Float64()
		p := onTheMap.Add(geom.Vec3{x, y, height(x, y)})
		xyz = append(xyz, p[:]...)
	}
	mesh, _, err := meshOfCloud(t.Context(), cpu, geom.NewCloud(xyz), 0)
	if err != nil {
		t.Fatal(err)
	}
	rim, err := meshtest.Rim(mesh)
	if err != nil || len(rim) == 0 {
		t.Fatalf("%d edges on the rim, and %v", len(rim), err)
	}
	for _, edge := range rim {
		p := mesh.Vertices.Point(int(edge[0])).Sub(onTheMap)
		if past := max(math.Abs(p[0]-side/2), math.Abs(p[1]-side/2)) - side/2; math.Abs(past) > 2.5*spacing {
			t.Fatalf("the rim passes %v", p)
		}
	}
	for i := range mesh.Len() {
		a, b, c := meshtest.Corners(mesh, i)
		if p := a.Sub(onTheMap); math.Abs(p[2]-height(p[0], p[1])) > spacing/4 || b.Sub(a).Cross(c.Sub(a))[2] < -1e-4 {
			t.Fatalf("the triangle at %v is off the ground, or faces down", p)
		}
	}
}

func TestCloudsThatCannotBeMeshedAreRefused(t *testing.T) {
	cpu := openDevice(t, engine.Options{Device: "cpu"})
	points, _ := ball(geom.Vec3{}, 1000)
	line := make([]float64, 300)
	for i := range 100 {
		line[3*i] = float64(i)
	}
	for _, c := range []struct {
		points *geom.Cloud
		size   float64
		want   string
	}{
		{geom.NewCloud([]float32{}), 0, "at least 16"}, {geom.NewCloud(make([]float32, 3000)), 1, "the cloud has 1"},
		{geom.NewCloud(line), 0, "on one line"}, {points, 10, "no surface"}, {points, 0.001, "cannot bridge"}, {points, -1, "size"},
	} {
		if _, _, err := meshOfCloud(t.Context(), cpu, c.points, c.size); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTooFineACloudIsRefusedWithASizeThatFits(t *testing.T) {
	points, _ := ball(geom.Vec3{}, 40000)
	eachSmallDevice(t, func(t *testing.T, dev *engine.Device) {
		_, _, err := meshOfCloud(t.Context(), dev, points, 0.005)
		mesh, _, err := meshOfCloud(t.Context(), dev, points, advisedSize(t, err))
		requireSolidOf(t, mesh, err, 4*math.Pi/3)
	})
}
