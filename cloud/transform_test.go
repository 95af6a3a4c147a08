package cloud_test

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func transformed(ctx context.Context, dev *engine.Device, src geom.Source, affine geom.Affine) (*geom.Cloud, error) {
	points, err := cloud.Stream(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	moved, err := cloud.Transform(ctx, points, affine)
	if err = errors.Join(err, points.Close()); err != nil {
		return nil, err
	}
	host, err := moved.Read(ctx)
	return host, errors.Join(err, moved.Close())
}

func withNormals[T float32 | float64](xyz, normals []T) *geom.Cloud {
	c := geom.NewCloud(xyz)
	c.Attributes = []geom.NamedArray{{Name: "normals", Array: geom.NewArray(normals, c.Len(), 3)}}
	return numbered(c)
}

func normalOf(c *geom.Cloud, row int) geom.Vec3 {
	return (&geom.Cloud{Points: c.Attributes[0].Array}).Point(row)
}

var (
	sheared = geom.Mat3{{2, 0.3, 0}, {0.1, -1, 0.7}, {0, 0.2, 0.5}}
	turned  = geom.Rotation(geom.Vec3{10, -20, 33})
)

func TestTransformMovesPointsAndKeepsNormalsSquareToTheSurface(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func(int) float32 { return float32(random.NormFloat64()) }
	src := withNormals(tabulate(3*1000, number), append(make([]float32, 3), tabulate(3*999, number)...))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx := outofcore.WithMostRows(onDevice(t, dev, "transform"), 1500)
		for _, affine := range []geom.Affine{{Linear: turned, Translation: mapOffset}, {Linear: sheared}, {Linear: geom.Identity(), Translation: mapOffset}} {
			got, tolerance := must(transformed(ctx, dev, src, affine)), 1e-9
			if _, isSingle := got.Points.Data.([]float32); isSingle != (affine.Translation == geom.Vec3{}) || !slices.Equal(rowsOf(got), rowsOf(src)) {
				t.Fatalf("the points are %T, or their order has changed", got.Points.Data)
			} else if isSingle {
				tolerance = 1e-6
			}
			for row := range src.Len() {
				if want := affine.Linear.Apply(src.Point(row)).Add(affine.Translation); !(got.Point(row).Sub(want).Length() <= tolerance) {
					t.Fatalf("point %d is %v, want %v", row, got.Point(row), want)
				}
				old, normal := normalOf(src, row), normalOf(got, row)
				tangent, outward := affine.Linear.Apply(old.Cross(src.Point(row))), affine.Linear.Apply(old)
				if !(math.Abs(normal.Dot(tangent)) < 1e-5 && normal.Dot(outward) >= 0 && math.Abs(normal.Length()-old.Length()) < 1e-6) {
					t.Fatalf("normal %d went from %v to %v", row, old, normal)
				}
			}
		}
	})
}

func TestTransformTakesTheSensorAlong(t *testing.T) {
	pose := geom.Pose{Rotation: geom.Rotation(geom.Vec3{0, 0, 90}), Position: geom.Vec3{1, 2, 3}}
	affine := geom.Affine{Linear: geom.Mat3{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}}, Translation: geom.Vec3{10, 0, 0}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for coordinates, want := range map[geom.Coordinates]geom.Pose{
			geom.WorldCoordinates:  {Rotation: geom.Rotation(geom.Vec3{0, 0, 180}), Position: geom.Vec3{6, 2, 6}},
			geom.SensorCoordinates: {Rotation: pose.Rotation, Position: affine.Translation},
		} {
			src := geom.NewCloud([]float32{1, 0, 0, 2, 0, 0})
			src.Viewpoint, src.Width, src.Height = &geom.Viewpoint{Pose: pose, Coordinates: coordinates}, 1, 2
			got := must(transformed(t.Context(), dev, src, affine))
			if *got.Viewpoint != (geom.Viewpoint{Pose: want, Coordinates: geom.WorldCoordinates}) || got.Height != 2 {
				t.Errorf("got %v and %d rows, want %v and 2", got.Viewpoint, got.Height, want)
			}
		}
	})
}

func TestTransformGivesTheSameBitsOnEveryDevice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	doubles := tabulate(3*3000, func(i int) float64 {
		return []float64{
			random.NormFloat64(), awkwardNumbers[random.IntN(len(awkwardNumbers))], math.Float64frombits(random.Uint64()),
			1e-42 * random.NormFloat64(), 1e-160 * random.NormFloat64(), 3e38 * random.Float64(),
		}[i/3%6]
	})
	singles := tabulate(len(doubles), func(i int) float32 { return float32(doubles[i]) })
	check := func(t *testing.T, dev *engine.Device) {
		for _, src := range []*geom.Cloud{withNormals(doubles, doubles), withNormals(singles, singles)} {
			for _, affine := range []geom.Affine{{Linear: turned, Translation: mapOffset}, {Linear: sheared}, {Linear: geom.Mat3{{1.5}, {0, 0.5}, {0, 0, -1}}}} {
				got, want := record.Arrays(must(transformed(t.Context(), dev, src, affine))), record.Arrays(must(transformed(t.Context(), cpu(t), src, affine)))
				for i := range want {
					if !bytes.Equal(record.Bytes(got[i].Data), record.Bytes(want[i].Data)) {
						t.Errorf("array %d of %T differs from cpu's under %v", i, src.Points.Data, affine)
					}
				}
			}
		}
	}
	devicetest.EachGPU(t, check)
	t.Run("segmented", func(t *testing.T) { check(t, devicetest.Segmented(t)) })
}

// passCounter counts the passes over a source.
type passCounter struct {
	geom.Source
	passes int
}

func (c *passCounter) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	c.passes++
	return c.Source.Pieces(ctx)
}

func TestMovedPointsGoToLASInOnePassAndKeepTheirPrecision(t *testing.T) {
	src := survey(1, 2000, mapOffset)
	src.Georeference.Offset, src.Georeference.WKT = geom.Vec3{}, `PROJCS["a"]`
	for _, c := range []struct {
		affine          geom.Affine
		scale, rounding float64
	}{
		{geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{1, 2, 3}}, 0.01, 0},
		{geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{0.0037, 9e7, 0}}, 0.01, 0},
		{geom.Affine{Linear: geom.Rotation(geom.Vec3{0, 180, 90}).Mul(geom.Mat3{{0.3048}, {0, 0.3048}, {0, 0, 0.3048}})}, 0.003048, 0},
		{geom.Affine{Linear: turned}, 0.001, 0.0005},
	} {
		moved := closeAtEnd(t, must(cloud.Transform(t.Context(), closeAtEnd(t, must(cloud.Stream(t.Context(), cpu(t), src))), c.affine)))
		counter, path := &passCounter{Source: moved}, filepath.Join(t.TempDir(), "moved.las")
		if written := must(format.WriteCloud(t.Context(), path, counter)); counter.passes != 1 || len(written.Lost) > 0 {
			t.Errorf("%v took %d passes, and lost %q", c.affine, counter.passes, written.Lost)
		}
		got := must(closeAtEnd(t, must(format.Open(t.Context(), path, format.Options{}))).Cloud(t.Context()))
		if reference := got.Georeference; reference.Scale != (geom.Vec3{c.scale, c.scale, c.scale}) || reference.WKT != src.Georeference.WKT {
			t.Errorf("%v gave %+v", c.affine, reference)
		}
		for row := range src.Len() {
			off := got.Point(row).Sub(c.affine.Linear.Apply(src.Point(row)).Add(c.affine.Translation))
			if !(max(slices.Max(off[:]), -slices.Min(off[:])) <= c.rounding+1e-7) {
				t.Fatalf("under %v, point %d is off by %v", c.affine, row, off)
			}
		}
	}
	if src.Georeference.Computed || src.Georeference.Offset != (geom.Vec3{}) {
		t.Error("the source's georeference has changed")
	}
}

func TestAMirrorLeavesAMeshFacingOutward(t *testing.T) {
	mesh := &geom.Mesh{Vertices: *withNormals([]float32{1, 0, 0, 0, 1, 0, 0, 0, 1}, slices.Repeat([]float32{1}, 9)), Triangles: []uint32{0, 1, 2}}
	for _, linear := range []geom.Mat3{turned, sheared, {{-1}, {0, -1}, {0, 0, -1}}} {
		got := must(cloud.TransformMesh(t.Context(), cpu(t), mesh, geom.Affine{Linear: linear}))
		corner := func(i int) geom.Vec3 { return got.Vertices.Point(int(got.Triangles[i])) }
		facing := corner(1).Sub(corner(0)).Cross(corner(2).Sub(corner(0))).Unit()
		if !(facing.Dot(corner(0)) > 0 && facing.Dot(normalOf(&got.Vertices, 0).Unit()) > 0.99999) || mesh.Triangles[1] != 1 {
			t.Errorf("under %v the triangle faces %v, and its normal %v", linear, facing, normalOf(&got.Vertices, 0))
		}
	}
}

func TestRotationTurnsAboutXThenYThenZ(t *testing.T) {
	if got := geom.Rotation(geom.Vec3{90, -270, 180}).Apply(geom.Vec3{1, 2, 3}); got != (geom.Vec3{-2, 3, -1}) {
		t.Errorf("got %v", got)
	}
}

func TestTransformRefusesWhatItCannotDo(t *testing.T) {
	src := geom.NewCloud([]float32{1, 2, 3})
	src.Attributes = []geom.NamedArray{{Name: "normals", Array: geom.NewArray([]int8{0, 0, 127}, 1, 3)}}
	for cause, affine := range map[string]geom.Affine{
		"singular": {}, "finite": {Linear: turned, Translation: geom.Vec3{math.NaN()}}, "cannot be turned": {Linear: turned},
	} {
		if _, err := transformed(t.Context(), cpu(t), src, affine); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
