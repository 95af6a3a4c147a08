package denoise_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/denoise"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// noisyScan is a plane with points above it, copies of one point, and some that are withheld, not finite, or both.
// Its items differ in scale. The attribute "noise" holds each point's row.
func noisyScan(seed uint64, splits []int64, isSingle bool, classes record.Type) *geom.Cloud {
	r, n := rand.New(rand.NewPCG(seed, 1)), int(splits[len(splits)-1])
	xyz, rows, flags, class := []float64{}, make([]int32, n), make([]uint8, n), make([]byte, n)
	for i := range n {
		item, _ := slices.BinarySearch(splits, int64(i+1))
		p := geom.Vec3{r.Float64(), r.Float64(), 0}.Scale(float64(item))
		switch kind := r.IntN(100); {
		case kind < 6:
			p[2] = 0.4 * r.Float64()
		case kind < 14:
			p = geom.Vec3{2, 2, 2}
		case kind < 17:
			p[r.IntN(3)] = []float64{math.NaN(), math.Inf(-1)}[r.IntN(2)]
		case i == 5 && !isSingle:
			p[0] = 1e300
		}
		if !isSingle {
			p = p.Add(geom.Vec3{500000, 4000000, 100})
		}
		if xyz, rows[i], class[i] = append(xyz, p[:]...), int32(i), byte(r.IntN(7)); r.IntN(8) == 0 {
			flags[i] = attribute.WithheldBit
		}
	}
	c := geom.NewCloud(xyz)
	if isSingle {
		c = geom.NewCloud(record.Floats[float32](xyz))
	}
	stored := classes.Make(n)
	record.Column{Type: record.Uint8}.Decode(stored, 0, 1, class, 1, n)
	c.Attributes = []geom.NamedArray{
		{Name: "noise", Array: geom.NewArray(rows, n)},
		{Name: "classification_flags", Array: geom.NewArray(flags, n)},
		{Name: "classification", Array: geom.Array{Shape: []int{n}, Data: stored}},
	}
	if len(splits) > 2 {
		c.RowSplits = splits
	}
	return c
}

// bruteForce says which points of one item are noise, and by what limit.
func bruteForce(c *geom.Cloud, o denoise.Options) (isNoise []bool, limit float64) {
	isWithheld := attribute.WithheldRows(c.Attributes)
	isUsable := func(row int) bool { p := c.Point(row); return !isWithheld(row) && !math.IsNaN(0*p[0]+0*p[1]+0*p[2]) }
	isNoise, means, counted := make([]bool, c.Len()), make([]float64, c.Len()), []float64{}
	for i := range isNoise {
		if !isUsable(i) {
			isNoise[i] = !isWithheld(i)
			continue
		}
		var squares []float64
		for j := range isNoise {
			if d := c.Point(i).Sub(c.Point(j)); isUsable(j) {
				squares = append(squares, neighbors.Square(d[0], d[1], d[2]))
			}
		}
		if slices.Sort(squares); o.Radius > 0 {
			isNoise[i] = len(squares) <= o.MinPoints || squares[o.MinPoints] > o.Radius*o.Radius
			continue
		}
		squares = squares[:min(len(squares), o.K)]
		for _, square := range squares {
			means[i] += math.Sqrt(square) / float64(len(squares))
		}
		if means[i] > 0 && !math.IsInf(means[i], 0) {
			counted = append(counted, means[i])
		}
	}
	var mean, variance float64
	for _, x := range counted {
		mean += x / float64(len(counted))
	}
	for _, x := range counted {
		variance += (x - mean) * (x - mean) / float64(len(counted)-1)
	}
	limit = mean + o.StdRatio*math.Sqrt(variance)
	for i := range isNoise {
		isNoise[i] = isNoise[i] || means[i] > limit
	}
	return isNoise, limit
}

func run(ctx context.Context, dev *engine.Device, c *geom.Cloud, o denoise.Options) (*denoise.Result, *geom.Cloud) {
	points := must(outofcore.Open(ctx, opaque.Unwrap(dev), c))
	defer points.Close()
	result := must(denoise.Cloud(ctx, points, o))
	defer result.Cloud.Close()
	return result, must(result.Cloud.Read(ctx))
}

func TestNoiseIsThatOfBruteForceOnEveryDeviceAndForAnyCuts(t *testing.T) {
	one, several := []int64{0, 700}, []int64{0, 0, 420, 423, 423, 700}
	for i, trial := range []struct {
		splits  []int64
		options denoise.Options
		classes record.Type
	}{
		{one, denoise.Options{K: 12, StdRatio: 1}, record.Uint8},
		{several, denoise.Options{K: 5, StdRatio: 0.5}, record.Float64},
		{several, denoise.Options{Radius: 0.1, MinPoints: 3}, record.Int16},
		{one, denoise.Options{Radius: 0.6, MinPoints: 300}, record.Float32},
	} {
		scan, o := noisyScan(uint64(i), trial.splits, i%2 == 1, trial.classes), trial.options
		kept, keptSplits, classes, limits := []int32{}, []int64{0}, attribute.Values(scan.Attributes[2]), []float64{}
		for item, start := range trial.splits[:len(trial.splits)-1] {
			isNoise, limit := bruteForce(record.Cut(scan, int(start), int(trial.splits[item+1])), o)
			for row, is := range isNoise {
				if row += int(start); is {
					classes[row] = 7
				} else {
					kept = append(kept, int32(row))
				}
			}
			keptSplits, limits = append(keptSplits, int64(len(kept))), append(limits, limit)
		}
		var firstLimits []float64
		t.Run(fmt.Sprint(o), func(t *testing.T) {
			devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
				for _, rows := range []int{1000, 400} {
					ctx, marking := outofcore.WithMostRows(t.Context(), rows), o
					result, got := run(ctx, dev, scan, o)
					if !slices.Equal(got.Attributes[0].Data.([]int32), kept) || result.Kept != len(kept) || len(got.Attributes) != 3 {
						t.Errorf("in parts of %d, %d points are kept and %d counted, want %d", rows, got.Len(), result.Kept, len(kept))
					}
					if scan.RowSplits != nil && !slices.Equal(got.RowSplits, keptSplits) {
						t.Errorf("the splits are %v, want %v", got.RowSplits, keptSplits)
					}
					if firstLimits == nil {
						firstLimits = result.Limits
					}
					isNear := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*b }
					if o.K > 0 && (!slices.Equal(result.Limits, firstLimits) || !slices.EqualFunc(result.Limits, limits, isNear)) {
						t.Errorf("the limits are %v, want %v and the bits of %v", result.Limits, limits, firstLimits)
					}
					marking.Mark = true
					if result, got = run(ctx, dev, scan, marking); !slices.Equal(attribute.Values(got.Attributes[2]), classes) || result.Kept != len(kept) {
						t.Errorf("in parts of %d, the wrong points are marked", rows)
					}
				}
			})
		})
	}
}

func TestEvenAndTinyCloudsLoseNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, xyz := range [][]float64{{}, {1, 2, 3}, {0, 0, 0, 0.1, 0, 0}, slices.Repeat([]float64{1, 2, 3}, 50), {0, 0, 0, 0.3, 0, 0, 0, 0.3, 0, 0.3, 0.3, 0}} {
			result, got := run(t.Context(), dev, geom.NewCloud(xyz), denoise.Options{K: 3, Mark: true})
			if classes := got.Attributes[0].Data.([]uint8); result.Kept != len(xyz)/3 || result.IsLimitWide || !slices.Equal(classes, make([]uint8, result.Kept)) {
				t.Errorf("%v has the classes %v, and %+v", xyz, classes, result)
			}
		}
	})
}

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	for o, want := range map[denoise.Options]string{
		{K: 1}: "from 2 to 256", {K: 257}: "from 2 to 256", {StdRatio: -1}: "deviations", {Radius: 1}: "needs both", {MinPoints: 2}: "needs both",
		{Radius: -1, MinPoints: 2}: "above 0", {Radius: 1, MinPoints: 2, K: 5}: "one of them",
	} {
		if err := o.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", o, err)
		}
	}
}
