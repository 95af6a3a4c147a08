package workload

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

func TestMain(m *testing.M) {
	warmUp = 0 // no test looks at speed
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func closeAfter(t *testing.T, close func() error) {
	t.Cleanup(func() {
		if err := close(); err != nil {
			t.Error(err)
		}
	})
}

func openCPU(t *testing.T) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	closeAfter(t, dev.Close)
	return dev
}

func TestNames(t *testing.T) {
	for name, points := range map[string]int{"terrain-7": 7, "viewer-9": 9, "terrain-30k": 30_000, "grid-2M": 2_000_000} {
		if got := must(Parse(name)).Prepare().Input[0].Rows(); got != points {
			t.Errorf("%s has %d points, want %d", name, got, points)
		}
	}
	for _, name := range []string{"", "terrain", "terrain-0", "terrain--5", "terrain-1001M", "grid-99999999999999999999", "frames-2"} {
		if _, err := Parse(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestTerrainIsRepeatableAndFollowsItsFormula(t *testing.T) {
	cloud := terrain(1_200_000)
	if !slices.Equal(cloud.Points.Data.([]float32), terrain(cloud.Len()).Points.Data.([]float32)) {
		t.Error("two terrains differ")
	}
	if cloud.Point(0) == cloud.Point(1<<20) {
		t.Error("two chunks repeat the same points")
	}
	var thickness float64
	for i := range cloud.Len() {
		p := cloud.Point(i)
		thickness = max(thickness, 2*math.Abs(p[2]-25-20*math.Sin(p[0]/50)*math.Cos(p[1]/70)))
	}
	if box, _ := cloud.Bounds(); math.Abs(thickness-1) > 1e-3 || box.Size()[0] < 999 || max(box.Max[0], box.Max[1]) >= 1000 {
		t.Errorf("the terrain is %g thick and fills %v", thickness, box)
	}
}

// dropPoint removes the last point of voxel v.
func dropPoint(b *voxel.Batch, v int) {
	end := int(b.PointRowSplits[v+1])
	b.PointIndices = slices.Delete(b.PointIndices, end-1, end)
	for i := v + 1; i < len(b.PointRowSplits); i++ {
		b.PointRowSplits[i]--
	}
}

func voxelOfSize(b *voxel.Batch, size int64) (v int) {
	for b.PointRowSplits[v+1]-b.PointRowSplits[v] != size {
		v++
	}
	return v
}

func TestTheBatchCheckAndChecksumNoticeEachKindOfFault(t *testing.T) {
	faults := map[string]func(*voxel.Batch){
		"a moved voxel":       func(b *voxel.Batch) { b.Coords[len(b.Coords)-1]++ },
		"a lost point":        func(b *voxel.Batch) { dropPoint(b, voxelOfSize(b, 2)) },
		"points swapped":      func(b *voxel.Batch) { p := b.PointIndices; p[0], p[len(p)/3] = p[len(p)/3], p[0] },
		"an index past all":   func(b *voxel.Batch) { b.PointIndices[0] = 1 << 30 },
		"an unstable order":   func(b *voxel.Batch) { slices.Reverse(b.PointIndices[b.PointRowSplits[voxelOfSize(b, 2)]:][:2]) },
		"a wrong batch split": func(b *voxel.Batch) { b.BatchSplits[1]-- },
		"a lost last voxel": func(b *voxel.Batch) {
			b.Coords, b.PointRowSplits = b.Coords[:len(b.Coords)-3], b.PointRowSplits[:len(b.PointRowSplits)-1]
			b.PointIndices = b.PointIndices[:b.PointRowSplits[len(b.PointRowSplits)-1]]
			b.BatchSplits[len(b.BatchSplits)-1]--
		},
	}
	dev := openCPU(t)
	tightCaps := framesJob
	tightCaps.maxPoints, tightCaps.maxVoxels = new(2), new(20_000)
	for input, job := range map[*geom.Cloud]voxelizeJob[float32]{terrain(50_000): terrainJob, frames(2): framesJob, frames(3): tightCaps} {
		right := must(job.hostToHost(t.Context(), nil, dev, input))
		if err := job.check(input, right); err != nil {
			t.Fatalf("a right batch was refused: %v", err)
		}
		for name, fault := range faults {
			wrong := must(job.hostToHost(t.Context(), nil, dev, input))
			fault(wrong)
			if job.check(input, wrong) == nil || checksum(wrong) == checksum(right) {
				t.Errorf("%s went unnoticed among %d points", name, input.Len())
			}
		}
	}
}

func TestTheGridChecksNoticeEachKindOfFault(t *testing.T) {
	ctx, input := t.Context(), terrain(300_000)
	built := must(buildScene(ctx, openCPU(t), input))
	closeAfter(t, built.close)
	camera := must(obliqueView(160, 90))
	check := func(fault func(*geom.Voxels, *raycast.Hits)) error {
		voxels, hits := must(built.grid.Read(ctx)), must(built.scene.Cast(ctx, raycast.FromCamera(camera), raycast.CastOptions{}))
		voxels.Index, voxels.Counts = slices.Clone(voxels.Index), slices.Clone(voxels.Counts)
		fault(voxels, hits)
		dense, err := checkGrid(input, voxels)
		if err == nil {
			_, err = dense.checkHits(camera, hits)
		}
		return err
	}
	if err := check(func(*geom.Voxels, *raycast.Hits) {}); err != nil {
		t.Fatalf("right answers were refused: %v", err)
	}
	firstHit := func(h *raycast.Hits) int {
		return slices.IndexFunc(h.T, func(t float32) bool { return t < math.MaxFloat32 })
	}
	for name, fault := range map[string]func(*geom.Voxels, *raycast.Hits){
		"a lost voxel": func(v *geom.Voxels, _ *raycast.Hits) { v.Index, v.Counts = v.Index[3:], v.Counts[1:] },
		"an extra voxel": func(v *geom.Voxels, _ *raycast.Hits) {
			v.Index, v.Counts = append(v.Index, 0, 0, 99), append(v.Counts, 0)
		},
		"a wrong count":   func(v *geom.Voxels, _ *raycast.Hits) { v.Counts[5]++ },
		"a wrong depth":   func(_ *geom.Voxels, h *raycast.Hits) { h.T[firstHit(h)] -= 0.2 },
		"a NaN depth":     func(_ *geom.Voxels, h *raycast.Hits) { h.T[firstHit(h)] = float32(math.NaN()) },
		"the wrong voxel": func(_ *geom.Voxels, h *raycast.Hits) { h.PrimitiveIDs[firstHit(h)] = 0 },
		"all misses":      func(_ *geom.Voxels, h *raycast.Hits) { h.T = slices.Repeat([]float32{float32(math.Inf(1))}, len(h.T)) },
	} {
		if check(fault) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

func TestMeasureReleasesAllButTheOutputThatItReturns(t *testing.T) {
	live, made := map[int]bool{}, 0
	output, timing, err := measure(t.Context(), "job",
		func(context.Context) (int, error) { made++; live[made] = true; return made, nil },
		func(output int) error { delete(live, output); return nil })
	if diff := cmp.Diff(map[int]bool{output: true}, live); diff != "" || err != nil || timing.Runs < minRuns {
		t.Errorf("got %+v, %v; live outputs:\n%s", timing, err, diff)
	}
}

func TestFrameTimesBothCallsOnOneSweep(t *testing.T) {
	frame := must(Parse("frame"))
	report := must(frame.Run(t.Context(), openCPU(t), frame.Prepare()))
	if report.Points != 120_000 || report.Voxels == 0 || report.Timings[0].Name != "voxelize" || report.Timings[1].Outcome.Found == 0 {
		t.Errorf("got %+v", report)
	}
}
