package regions_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

func inPartsOf(rows int) context.Context { return outofcore.WithMostRows(context.Background(), rows) }

func onCPU(t *testing.T) *engine.Device {
	dev := must(engine.Open(context.Background(), engine.Options{Device: "cpu"}))
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func TestPartsFindWhatTheWholeDoes(t *testing.T) {
	eachTrial(t, 1200, func(t *testing.T, dev *engine.Device, tr *trial) {
		if tr.check(inPartsOf(700), t, dev); tr.parts < 3 {
			t.Errorf("there were only %d parts", tr.parts)
		}
	})
}

// Only parts of this size have an interior that needs no search.
func TestLargePartsBorrowLittle(t *testing.T) {
	for name, s := range map[string]shape{"flat": flat, "strays": shapes["strays"], "thinning": func(r *rand.Rand) geom.Vec3 {
		return flat(r).Sub(geom.Vec3{1.5, 1.5, 7}).Scale(r.Float64() * r.Float64())
	}} {
		tr := &trial{points: s.cloud(rand.New(rand.NewPCG(3, 4)), 9000, 1, false), search: neighbors.Search{K: 4}}
		if tr.check(inPartsOf(4000), t, onCPU(t)); tr.parts < 4 || tr.indexed > 11000 {
			t.Errorf("%s: %d parts had %d points", name, tr.parts, tr.indexed)
		}
	}
}

func TestQueriesFindPointsThatArePartsAway(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	far := shape(func(r *rand.Rand) geom.Vec3 { return uniform(r).Scale(60).Sub(geom.Vec3{30, 30, 30}) })
	for _, k := range []int{1, 40, neighbors.MostK} {
		tr := &trial{points: shape(flat).cloud(r, 5000, 1, false), queries: far.cloud(r, 500, 1, true), search: neighbors.Search{K: k}}
		tr.check(inPartsOf(500), t, onCPU(t))
	}
}

func crowd(r *rand.Rand) geom.Vec3 {
	if r.IntN(10) == 0 {
		return flat(r)
	}
	return geom.Vec3{1, 1, 7}
}

func TestACrowdOfCopiesIsParted(t *testing.T) {
	tr := &trial{points: shape(crowd).cloud(rand.New(rand.NewPCG(7, 8)), 6000, 1, false), search: neighbors.Search{K: 6}}
	if tr.check(inPartsOf(600), t, onCPU(t)); tr.indexed > 7000 {
		t.Errorf("the parts had %d points", tr.indexed)
	}
	tr.search = neighbors.Search{Radius: 0.01}
	if _, _, err := tr.run(inPartsOf(600), onCPU(t)); !errors.Is(err, gpu.ErrTooLarge) || !strings.Contains(err.Error(), "smaller radius") {
		t.Errorf("a radius around the crowd gave %v", err)
	}
}

func TestPartsAreCutAgainWhenWorkHasNoRoom(t *testing.T) {
	tooLarge := fmt.Errorf("the work is %w", gpu.ErrTooLarge)
	for _, ctx := range []context.Context{context.Background(), inPartsOf(1500)} {
		for _, items := range []int{1, 40} {
			for _, search := range searches {
				tr := &trial{points: shape(flat).cloud(rand.New(rand.NewPCG(9, 10)), 2000, items, false), search: search}
				most := 150
				tr.refuses = func(part *regions.Part) error {
					if part.Cloud.Len > most {
						return tooLarge
					}
					return nil
				}
				tr.check(ctx, t, onCPU(t))
				most = 0
				if _, _, err := tr.run(ctx, onCPU(t)); !errors.Is(err, tooLarge) {
					t.Errorf("work that never has room gave %v", err)
				}
			}
		}
	}
}
