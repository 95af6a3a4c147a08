package workload

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestEachUnkindCaseHasItsRatioToTheOrdinaryOne(t *testing.T) {
	timings := must(runUnkind(t.Context(), openCPU(t), terrain(2000))).Timings
	if len(timings) != 5 || timings[0].Ratio != 0 {
		t.Fatalf("got %+v", timings)
	}
	for _, timing := range timings[1:] {
		if timing.Ratio != timing.Seconds/timings[0].Seconds {
			t.Errorf("got %+v beside %+v", timing, timings[0])
		}
	}
}

func TestWideKeysHave60Bits(t *testing.T) {
	extent := wideKeysJob.lattice().extent
	if got := bits.Len64(uint64(extent[0]) * uint64(extent[1]) * uint64(extent[2])); got != 60 {
		t.Errorf("%v cells take %d bits", extent, got)
	}
}

func TestAScanNeedsAFinitePoint(t *testing.T) {
	if _, err := Scan(geom.NewCloud([]float64{1, 2, math.NaN()})); err == nil {
		t.Error("a scan without one was accepted")
	}
}

func TestTheCheckOfMeansNoticesEachKindOfFault(t *testing.T) {
	input := terrain(30_000)
	thinned := must(thin(t.Context(), openCPU(t), input)).Points.Data.([]float32)
	for name, fault := range map[string]func([]float32) []float32{
		"nothing":       func(xyz []float32) []float32 { return xyz },
		"a lost point":  func(xyz []float32) []float32 { return xyz[:len(xyz)-3] },
		"a moved point": func(xyz []float32) []float32 { xyz[4] += 0.001; return xyz },
		"a NaN":         func(xyz []float32) []float32 { xyz[4] = float32(math.NaN()); return xyz },
	} {
		if _, err := checkMeans(input, geom.NewCloud(fault(slices.Clone(thinned)))); (err == nil) != (name == "nothing") {
			t.Errorf("with %s, the check gave %v", name, err)
		}
	}
}
