package voxel_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func poolOn[T float32 | float64, F voxel.Feature](t *testing.T, device *engine.Device, points []T, features []F, channels int, options voxel.PoolOptions) ([]T, []F) {
	t.Helper()
	ctx, n := t.Context(), len(points)/3
	positions, pooled, err := voxel.Pool(ctx, closeAtEnd(t, must(tensor.From(ctx, device, points, n, 3))),
		closeAtEnd(t, must(tensor.From(ctx, device, features, n, channels))), options)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "shape", pooled.Shape(), []int{positions.Shape()[0], channels})
	return must(closeAtEnd(t, positions).Read(ctx)), must(closeAtEnd(t, pooled).Read(ctx))
}

func nearPooled[T voxel.Feature](t *testing.T, what string, got []T, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		g := float64(got[i])
		if g != w && (!math.IsNaN(g) || !math.IsNaN(w)) && !(math.Abs(g-w)/max(1, math.Abs(w)) <= tolerance) {
			t.Fatalf("%s[%d] is %v, want %v", what, i, g, w)
		}
	}
}

func toleranceOf[T float32 | float64]() float64 {
	if _, single := any(T(0)).(float32); single {
		return 2e-7
	}
	return 1e-13
}

// poolingCells groups points by the words of each rule, and returns each voxel's rows and centre.
func poolingCells[T float32 | float64](points []T, options voxel.PoolOptions) (voxels [][]int64, centers []float64) {
	cloud, size := geom.NewCloud(points), T(options.Size)
	box, _ := cloud.Bounds()
	members, middles := map[cell][]int64{}, map[cell]geom.Vec3{}
	for row := range cloud.Len() {
		if !cloud.Point(row).IsFinite() {
			continue
		}
		var c cell
		var middle geom.Vec3
		for axis, x := range points[3*row:][:3] {
			index := math.Floor(float64(T(x * T(1/size))))
			if options.Cells == voxel.WorldCells {
				index = math.Floor(float64(T(x / size)))
			}
			middle[axis] = float64(T(T(T(index)*size) + size/2))
			if origin := box.Min[axis] - options.Size/2; options.Cells == voxel.MinCells {
				index = math.Floor((float64(x) - origin) / options.Size)
				middle[axis] = float64(T(origin + (float64(index*options.Size) + options.Size/2)))
			}
			c[2-axis] = int32(index)
		}
		members[c], middles[c] = append(members[c], int64(row)), middle
	}
	for _, c := range slices.SortedFunc(maps.Keys(members), func(a, b cell) int { return slices.Compare(a[:], b[:]) }) {
		middle := middles[c]
		voxels, centers = append(voxels, members[c]), append(centers, middle[:]...)
	}
	return voxels, centers
}

func poolOracle[T float32 | float64, F voxel.Feature](points []T, values []F, channels int, options voxel.PoolOptions, mode voxel.PoolMode) (pooled []float64) {
	voxels, centers := poolingCells(points, options)
	if mode == voxel.PoolCenter {
		return centers
	}
	for v, rows := range voxels {
		votes := map[[3]F]float64{}
		label := func(row int64) (l [3]F) {
			copy(l[:], values[int(row)*channels:][:channels])
			return l
		}
		for _, row := range rows {
			votes[label(row)]++
		}
		chosen, best := rows[0], math.Inf(-1)
		for _, row := range rows {
			score := votes[label(row)]
			if mode == voxel.PoolNearest {
				score = 0
				for axis, x := range points[3*row:][:3] {
					score -= math.Pow(float64(x)-centers[3*v+axis], 2)
				}
			}
			if score > best {
				chosen, best = row, score
			}
		}
		for channel := range channels {
			sum, value := new(big.Float).SetPrec(256), float64(label(chosen)[channel])
			for _, row := range rows {
				x := float64(label(row)[channel])
				if sum.Add(sum, big.NewFloat(x)); mode == voxel.PoolMax {
					value = max(value, x)
				}
			}
			if mode == voxel.PoolMean {
				if value, _ = sum.Quo(sum, big.NewFloat(float64(len(rows)))).Float64(); F(1)/2 == 0 {
					value = math.Trunc(value)
				}
			}
			pooled = append(pooled, value)
		}
	}
	return pooled
}

// checkRandomPooling puts half of n points on and around faces, and half in one full voxel among them.
func checkRandomPooling[T float32 | float64, F voxel.Feature](t *testing.T, device *engine.Device, random *rand.Rand, n int, rule voxel.CellRule, tolerance float64) {
	points, features := awkwardPoints[T](random, n, []float64{-0.3, -0.3, -0.3}, []float64{0.1, 0.1, 0.1}, 6), make([]F, 2*n)
	for i := range points {
		if i/3%2 == 1 {
			points[i] = T(0.01 + 0.02*random.Float64())
		}
	}
	for i := range features {
		features[i] = F(random.IntN(5)-3) * 1000 / 7
	}
	for i, feature := range []voxel.PoolMode{voxel.PoolMean, voxel.PoolMax, voxel.PoolNearest, voxel.PoolMajority} {
		options := voxel.PoolOptions{Size: 0.1, Cells: rule, Position: voxel.PoolMode(i % 3), Feature: feature}
		positions, pooled := poolOn(t, device, points, features, 2, options)
		nearPooled(t, "positions", positions, poolOracle(points, points, 3, options, options.Position), toleranceOf[T]())
		nearPooled(t, "features", pooled, poolOracle(points, features, 2, options, feature), tolerance)
	}
}

func TestPoolAgreesWithTheOracle(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		random := rand.New(rand.NewPCG(5, 1))
		for _, n := range []int{0, 1, 33, 4099} {
			checkRandomPooling[float32, float32](t, device, random, n, voxel.PoolingCells, 2e-7)
			checkRandomPooling[float32, int32](t, device, random, n, voxel.WorldCells, 0)
			checkRandomPooling[float32, uint32](t, device, random, n, voxel.MinCells, 0)
			checkRandomPooling[float64, float64](t, device, random, n, voxel.PoolingCells, 1e-11)
			checkRandomPooling[float64, int64](t, device, random, n, voxel.WorldCells, 0)
		}
		checkRandomPooling[float64, int32](t, device, random, 70_001, voxel.MinCells, 0)
	})
}

func TestPoolOverArraysLargerThanABinding(t *testing.T) {
	checkRandomPooling[float32, int64](t, devicetest.Segmented(t), rand.New(rand.NewPCG(5, 2)), 6000, voxel.WorldCells, 0)
}

func TestPoolOfExtremeValues(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		points := make([]float32, 6)
		_, integers := poolOn(t, device, points, []int64{math.MaxInt64, math.MinInt64, math.MaxInt64 - 2, math.MinInt64 + 1}, 2, voxel.PoolOptions{Size: 1})
		same(t, "means", integers, []int64{math.MaxInt64 - 1, math.MinInt64 + 1})
		values := []float64{nan, -inf, inf, 1, nan, -2, 1, -inf, inf, nan}
		for mode, want := range map[voxel.PoolMode][]float64{voxel.PoolMean: {nan, -inf, nan, inf, nan}, voxel.PoolMax: {-2, 1, inf, inf, nan}} {
			_, doubles := poolOn(t, device, points, values, 5, voxel.PoolOptions{Size: 1, Feature: mode})
			_, singles := poolOn(t, device, points, convert[float32](values), 5, voxel.PoolOptions{Size: 1, Feature: mode})
			nearPooled(t, "float64", doubles, want, 0)
			nearPooled(t, "float32", singles, want, 0)
		}
	})
}

func TestPoolGivesOpen3DsAnswers(t *testing.T) {
	modes := map[string]voxel.PoolMode{"average": voxel.PoolMean, "nearest_neighbor": voxel.PoolNearest, "center": voxel.PoolCenter, "max": voxel.PoolMax}
	eachRecorded(t, "voxel_pooling", func(t *testing.T, device *engine.Device, c recorded) {
		var file struct{ Params map[string]any }
		if err := json.Unmarshal(must(os.ReadFile(filepath.Join(c.dir, "case.json"))), &file); err != nil {
			t.Fatal(err)
		}
		options := voxel.PoolOptions{Size: c.Params.Size, Position: modes[file.Params["position_fn"].(string)], Feature: modes[file.Params["feature_fn"].(string)]}
		points, features := c.array("in_positions").Data, c.array("in_features")
		channels, wantPositions := features.Shape[1], c.floats("out_pooled_positions")
		switch values := features.Data.(type) {
		case []float32:
			want := c.floats("out_pooled_features")
			if c.Kind == "defect" {
				if want = poolOracle(points.([]float32), values, channels, options, voxel.PoolMax); slices.Min(want) >= 0 {
					t.Fatal("no maximum is negative")
				}
			}
			positions, pooled := poolOn(t, device, points.([]float32), values, channels, options)
			nearPooled(t, "positions", positions, wantPositions, 1e-6)
			nearPooled(t, "features", pooled, want, 1e-5)
		case []int32:
			positions, pooled := poolOn(t, device, points.([]float32), values, channels, options)
			nearPooled(t, "centres", positions, wantPositions, 0)
			same(t, "features", pooled, c.array("out_pooled_features").Data.([]int32))
		default:
			positions, pooled := poolOn(t, device, points.([]float64), values.([]float64), channels, options)
			nearPooled(t, "positions", positions, wantPositions, 1e-12)
			nearPooled(t, "features", pooled, c.floats("out_pooled_features"), 1e-12)
		}
	})
}

func TestPoolNamesBadArguments(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		points := closeAtEnd(t, must(tensor.From(t.Context(), device, []float32{0, 0, 0, 1e6, 0, 0}, 2, 3)))
		features := closeAtEnd(t, must(tensor.From(t.Context(), device, []float32{1, 2, 3}, 3, 1)))
		for want, options := range map[string]voxel.PoolOptions{
			"voxel size is 0": {}, "position mode": {Size: 1, Position: voxel.PoolMax}, "feature mode": {Size: 1, Feature: voxel.PoolCenter},
			"cell rule": {Size: 1, Cells: 9}, "use a size of at least": {Size: 1e-6}, "each of the 2 points": {Size: 1},
		} {
			if _, _, err := voxel.Pool(t.Context(), points, features, options); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestPointVoxelsAndPaddedFeaturesFollowTheResult(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(5, 3))
		for _, c := range []struct{ n, kept, slots int }{{0, 3, 3}, {50, 0, 0}, {50, 0, 2}, {900, 3, 5}, {40_000, 40_000, 4}} {
			values := awkwardPoints[float32](random, c.n, []float64{0, 0, 0}, []float64{1, 1, 1}, 6)
			features := make([]int64, 2*c.n)
			for i := range features {
				features[i] = random.Int64()
			}
			result := closeAtEnd(t, must(voxel.Voxelize(ctx, closeAtEnd(t, must(tensor.From(ctx, device, values, c.n, 3))),
				voxel.Options{Size: []float64{1}, Min: []float64{0}, Max: []float64{6}, MaxPoints: &c.kept})))
			batch := must(result.Read(ctx))
			wantVoxels, wantPadded, wantCounts := slices.Repeat([]int32{-1}, c.n), make([]int64, result.Len()*c.slots*2), make([]int32, result.Len())
			for v := range result.Len() {
				for slot, row := range batch.PointIndices[batch.PointRowSplits[v]:batch.PointRowSplits[v+1]] {
					if wantVoxels[row] = int32(v); slot < c.slots {
						copy(wantPadded[2*(v*c.slots+slot):], features[2*row:][:2])
						wantCounts[v]++
					}
				}
			}
			same(t, "voxels", must(closeAtEnd(t, must(result.PointVoxels(ctx))).Read(ctx)), wantVoxels)
			padded, counts, err := voxel.PadFeatures(ctx, result, closeAtEnd(t, must(tensor.From(ctx, device, features, c.n, 2))), c.slots)
			if err != nil {
				t.Fatal(err)
			}
			same(t, "shape", padded.Shape(), []int{result.Len(), c.slots, 2})
			same(t, "padded", must(closeAtEnd(t, padded).Read(ctx)), wantPadded)
			same(t, "counts", must(closeAtEnd(t, counts).Read(ctx)), wantCounts)
		}
	})
}
