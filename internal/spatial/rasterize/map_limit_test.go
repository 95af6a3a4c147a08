package rasterize

import (
	"errors"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

func TestABoxThatWouldNotFitIfFullIsDoubtedEarly(t *testing.T) {
	l := &mapLimit{totals: totals{words: 1}, points: 1e7, denseBytes: 4, room: 15 << 30}
	const pages = 2*doubtfulBytes/(4*PageCells) + 1
	if err := l.accept(growth{box: image.Rect(0, 0, 50_000, 50_000), pages: pages, points: 1e5}); err == nil {
		t.Error("the pages may go on to fill the memory")
	}
	if err := l.accept(growth{box: image.Rect(0, 0, 20_000, 20_000), pages: pages, points: 1e5}); err != nil {
		t.Errorf("a box that fits costs a further pass: %v", err)
	}
}

// The same box fits if the points are a corridor, and not if they cover it.
func TestTheOutlineCountsThePages(t *testing.T) {
	const side = 4096
	random := rand.New(rand.NewPCG(1, 2))
	var corridor, field []float64
	for range 100_000 {
		x, y := random.Float64()*side, random.Float64()*side
		corridor, field = append(corridor, x, x, 0), append(field, x, y, 0)
	}
	for i, xyz := range [][]float64{corridor, field} {
		c := outofcore.Hold(device.OnHost(new(device.Device), geom.NewCloud(xyz)))
		defer c.Close()
		s, err := newSelection(c.Schema, Options{})
		if err != nil {
			t.Fatal(err)
		}
		o, err := findOutline(t.Context(), c, &s, NewLattice(1), 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		l := &mapLimit{totals: totals{words: 1}, size: 1, points: o.points, denseBytes: 4, room: 6 * side * side}
		if err := l.refusal(o); o.pages != []int{32, 32 * 32}[i] || errors.Is(err, gpu.ErrTooLarge) != (i == 1) {
			t.Errorf("cloud %d has %d pages, and gets %v", i, o.pages, err)
		}
	}
}
