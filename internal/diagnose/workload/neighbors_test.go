package workload

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/register"
)

// noticesEach requires a check to pass on fresh output, and to fail after each fault.
func noticesEach[T any](t *testing.T, fresh func() T, check func(T) (float64, error), faults map[string]func(*T)) {
	t.Helper()
	if _, err := check(fresh()); err != nil {
		t.Fatal(err)
	}
	for name, fault := range faults {
		output := fresh()
		fault(&output)
		if _, err := check(output); err == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

func loadTerrain(t *testing.T) (*geom.Cloud, *cloud.Cloud) {
	input := terrain(3000)
	loaded := must(cloud.Load(t.Context(), openCPU(t), input))
	closeAfter(t, loaded.Close)
	return input, loaded
}

func readResult[Counts any](t *testing.T) func(*cloud.Cloud, Counts, error) *geom.Cloud {
	return func(result *cloud.Cloud, _ Counts, err error) *geom.Cloud {
		closeAfter(t, must(result, err).Close)
		return must(result.Read(t.Context()))
	}
}

func TestTheScannersDensityFallsWithTheSquareOfTheRange(t *testing.T) {
	points := scanner(100_000)
	density := func(from float64) (count float64) {
		for row := range points.Len() {
			if distance := points.Point(row).Length(); distance >= from && distance < 2*from {
				count++
			}
		}
		return count / (from * from)
	}
	if ratio := density(1) / density(100); math.Abs(ratio/1e4-1) > 0.05 {
		t.Errorf("at a hundred times the range it is %g times as sparse", ratio)
	}
}

func TestTheNeighborsCheckNoticesEachKindOfFault(t *testing.T) {
	ctx, input := t.Context(), scanner(3000)
	index := must(cloud.NewIndex(ctx, openCPU(t), input))
	closeAfter(t, index.Close)
	noticesEach(t, func() *cloud.Neighbors {
		return must(takeNeighbors(ctx, must(index.Find(ctx, nil, cloud.Search{K: neighborsK}))))
	}, func(found *cloud.Neighbors) (float64, error) { return checkNeighbors(ctx, input, found) },
		map[string]func(**cloud.Neighbors){
			"a wrong row":    func(n **cloud.Neighbors) { (*n).Indices[15]++ },
			"a wrong square": func(n **cloud.Neighbors) { (*n).SquaredDistances[15] *= 1 + 1e-15 },
			"a wrong split":  func(n **cloud.Neighbors) { (*n).RowSplits[7]++ },
			"a lost row":     func(n **cloud.Neighbors) { (*n).Indices = (*n).Indices[1:] },
		})
}

func TestTheNormalsCheckNoticesEachKindOfFault(t *testing.T) {
	input, loaded := loadTerrain(t)
	for _, toward := range []*geom.Vec3{&aboveTerrain, nil} {
		normals := valuesOf[float32](readResult[cloud.NormalsSummary](t)(cloud.Normals(t.Context(), loaded, cloud.NormalsOptions{Toward: toward})), "normals")
		noticesEach(t, func() []float32 { return slices.Clone(normals) },
			func(normals []float32) (float64, error) {
				return checkNormals(t.Context(), newStrips(input), normals, toward)
			},
			map[string]func(*[]float32){
				"another's normal": func(n *[]float32) { copy(*n, (*n)[3:6]) },
				"a zero normal":    func(n *[]float32) { clear((*n)[:3]) },
				"no normals":       func(n *[]float32) { *n = nil },
				"a tenth turned over": func(n *[]float32) {
					for i := range len(*n) / 10 {
						(*n)[i] *= -1
					}
				},
			})
	}
}

func TestTheDenoiseCheckNoticesEachKindOfFault(t *testing.T) {
	input, loaded := loadTerrain(t)
	kept := readResult[cloud.DenoiseSummary](t)(cloud.Denoise(t.Context(), loaded, cloud.DenoiseOptions{})).Points.Data.([]float32)
	noticesEach(t, func() []float32 { return slices.Clone(kept) },
		func(kept []float32) (float64, error) { return checkDenoised(t.Context(), input, geom.NewCloud(kept)) },
		map[string]func(*[]float32){
			"a lost point":   func(xyz *[]float32) { *xyz = (*xyz)[3:] },
			"an extra point": func(xyz *[]float32) { *xyz = append(*xyz, 1, 2, 3) },
			"all kept":       func(xyz *[]float32) { *xyz = input.Points.Data.([]float32) },
		})
}

func TestTheClusterCheckNoticesEachKindOfFault(t *testing.T) {
	input, loaded := loadTerrain(t)
	options := cloud.ClusterOptions{Radius: clusterRadius(input.Len()), MinPoints: clusterMinPoints}
	ids := valuesOf[int32](readResult[cloud.ClusterSummary](t)(cloud.Cluster(t.Context(), loaded, options)), "cluster_id")
	noticesEach(t, func() []int32 { return slices.Clone(ids) }, func(ids []int32) (float64, error) { return checkClusters(input, ids) },
		map[string]func(*[]int32){
			"noise in a cluster": func(ids *[]int32) { (*ids)[slices.Index(*ids, -1)] = 0 },
			"another cluster":    func(ids *[]int32) { (*ids)[slices.Index(*ids, 1)] = 0 },
			"no ids":             func(ids *[]int32) { *ids = nil },
		})
}

func TestTheFitCheckNoticesEachKindOfFault(t *testing.T) {
	target := terrain(5000)
	source := remade[float32](target, func(i int) geom.Vec3 { return target.Point(i).Add(geom.Vec3{3, -2, 1}) })()
	fit := must(register.Align(t.Context(), openCPU(t), source, target, register.Options{}))
	noticesEach(t, func() register.Result { return fit }, func(fit register.Result) (float64, error) { return 0, checkFit(source, target, fit) },
		map[string]func(*register.Result){
			"a shift":         func(fit *register.Result) { fit.Transformation.Translation[0]++ },
			"a wrong fitness": func(fit *register.Result) { fit.Fitness *= 0.9 },
			"a poor fit":      func(fit *register.Result) { fit.Converged = false },
		})
}
