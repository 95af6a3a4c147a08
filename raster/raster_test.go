package raster_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raster"
)

// slope has points at the centres of a few cells of size 1, the four corners among them.
func slope(side int) *geom.Cloud {
	random := rand.New(rand.NewPCG(1, 2))
	var xyz []float64
	for i := range 4000 {
		x, y := random.IntN(side), random.IntN(side)
		if i < 4 {
			x, y = i%2*(side-1), i/2*(side-1)
		}
		xyz = append(xyz, 5e5+0.5+float64(x), 5e6+0.5+float64(y), float64(x+2*y)/16)
	}
	return geom.NewCloud(xyz)
}

func TestAFilledRasterIsTheSameUnderAnyBudget(t *testing.T) {
	const side = 500
	var first []byte
	devicetest.Each(t, func(t *testing.T, roomy *engine.Device) {
		cramped, err := engine.Open(t.Context(), engine.Options{Device: roomy.Info().ID, Memory: 4 << 20})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = cramped.Close() }()
		for _, dev := range []*engine.Device{roomy, cramped} {
			r, counts, err := raster.FromPoints(t.Context(), dev, slope(side), raster.Options{Size: 1, Statistic: raster.Mean, Fill: true})
			if err != nil {
				t.Fatal(err)
			}
			if counts.Used != 4000 || counts.Cells+counts.Filled != side*side || r.Origin != [2]float64{5e5, 5e6 + side} {
				t.Errorf("got %+v from %v", counts, r.Origin)
			}
			for i, value := range r.Values.Data.([]float32) {
				if want := float64(i%side+2*(side-1-i/side)) / 16; !(math.Abs(float64(value)-want) < 1e-3) {
					t.Fatalf("cell %d is %v, not %v", i, value, want)
				}
			}
			if first == nil {
				first = record.Bytes(r.Values.Data)
			} else if !slices.Equal(first, record.Bytes(r.Values.Data)) {
				t.Error("the raster differs from the first")
			}
		}
	})
}

func TestColoursAndClassesCanBeChosen(t *testing.T) {
	scan := geom.NewCloud([]float32{0, 0, 0, 0, 0, 0, 5, 0, 0})
	scan.Colors = []float32{0, 0.25, 0, 0, 0.5, 0, 0, 1, 0}
	scan.Attributes = []geom.NamedArray{{Name: "Classification", Array: geom.NewArray([]int32{7, 2, 1}, 3)}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		r, _, err := raster.FromPoints(t.Context(), dev, scan, raster.Options{Size: 1, Statistic: raster.Mean, Of: "green", Classes: []uint8{2, 7}})
		if err != nil || !slices.Equal(r.Values.Data.([]float32), []float32{0.375}) {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}

func TestDegreesAreRefusedWhereLengthsAreNeeded(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		// Scanners state degrees over local coordinates too.
		for areDegrees, scan := range map[bool]*geom.Cloud{
			true:  geom.NewCloud([]float64{8.51, 47.31, 400, 8.52, 47.31, 410, 8.51, 47.32, 405}),
			false: geom.NewCloud([]float64{0, 0, 0, 9, 0, 1, 0, 9, 2}),
		} {
			scan.Georeference = &geom.Georeference{WKT: crs.TextOfCode(4326)}
			scan.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray([]uint8{2, 2, 2}, 3)}}
			points, err := cloud.Stream(t.Context(), dev, scan)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = points.Close() }()
			errs := map[string]error{}
			_, _, errs["FromPoints"] = raster.FromPoints(t.Context(), dev, scan, raster.Options{Size: 1})
			_, errs["Volume"] = raster.Volume(t.Context(), dev, scan, raster.VolumeOptions{Size: 1})
			_, errs["the base"] = raster.Volume(t.Context(), dev, geom.NewCloud(scan.Points.Data.([]float64)), raster.VolumeOptions{Size: 1, Base: scan})
			var ground, heights *cloud.Cloud
			var view *cloud.Cloud
			ground, _, errs["Ground"] = cloud.Ground(t.Context(), points, cloud.GroundOptions{})
			heights, _, errs["Height"] = cloud.Height(t.Context(), points, cloud.HeightOptions{})
			view, _, errs["Visibility"] = cloud.Visibility(t.Context(), points, cloud.VisibilityOptions{Eyes: []geom.Vec3{{1, 1, 500}}, Size: 1})
			for name, err := range errs {
				if (err != nil) != areDegrees || areDegrees && !errors.Is(err, crs.ErrDegrees) {
					t.Fatalf("%s, in degrees %t: got %v", name, areDegrees, err)
				}
			}
			if !areDegrees {
				_, _, _ = ground.Close(), heights.Close(), view.Close()
			}
		}
	})
}

func TestWhatMakesNoRasterIsAnError(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range []struct {
			points  *geom.Cloud
			options raster.Options
			want    error
		}{
			{geom.NewCloud[float32](nil), raster.Options{Size: 1}, raster.ErrNoPoints},
			{geom.NewCloud([]float64{0, math.NaN(), 0}), raster.Options{Size: 1}, raster.ErrNoPoints},
			{slope(10), raster.Options{Size: 1, Classes: []uint8{0, 2}}, raster.ErrNoPoints},
			{slope(1000), raster.Options{Size: 0.01}, engine.ErrTooLarge},
			{geom.NewCloud([]float64{0, 0, 0, 1e300, 0, 0}), raster.Options{Size: 1}, engine.ErrTooLarge},
		} {
			if _, _, err := raster.FromPoints(t.Context(), dev, c.points, c.options); !errors.Is(err, c.want) {
				t.Errorf("%+v: got %v, want %v", c.options, err, c.want)
			}
		}
		for _, options := range []raster.Options{{}, {Size: math.NaN()}, {Size: 1, Statistic: 9}, {Size: 1, Of: "red"}, {Size: 1, Statistic: raster.Count, Fill: true}} {
			if _, _, err := raster.FromPoints(t.Context(), dev, slope(10), options); err == nil {
				t.Errorf("%+v is accepted", options)
			}
		}
	})
}
