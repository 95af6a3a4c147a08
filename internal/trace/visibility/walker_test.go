package visibility

import (
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// The tree, its tops and the remembered blockers only save work.
func TestAWalkFindsWhatTryingEveryPatchDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	around := func(width float64) geom.Vec3 {
		return geom.Vec3{width * random.Float64(), width * random.Float64(), 0.2 * width * random.Float64()}
	}
	var xyz []float64
	for range 40 {
		corner, u, v := around(40), around(8), around(8).Sub(around(8))
		for range 200 {
			p := corner.Add(u.Scale(random.Float64())).Add(v.Scale(random.Float64())).Add(around(0.1))
			xyz = append(xyz, p[:]...)
		}
	}
	view, err := New(t.Context(), outofcore.Hold(device.OnHost(new(device.Device), geom.NewCloud(xyz))), Options{Eyes: []geom.Vec3{{}}, Size: 0.5})
	if err != nil {
		t.Fatal(err)
	}
	defer view.Points.Close()
	s, w := view.surface, view.surface.takeWalker()
	eye, stopped := geom.Vec3{20.3, 25.1, 6.2}, 0
	const rays = 1000
	for range rays {
		way := around(50).Sub(eye)
		w.aim(&eye, &way)
		isSure, isPossible := false, false
		for slot, row := range s.tree.Rows.Host {
			cell := (*[3]int32)(s.cells.Cells.Host[3*row:])
			if w.isStoppedIn(uint32(slot), cell[0], cell[1], cell[2]) { // A patch reaches a little past its cell.
				isSure, isPossible = isSure || w.isWithin(cell), true
			}
		}
		for _, got := range []bool{w.isStopped(&eye, &way), w.isStoppedFromEye(&eye, &way), w.isStoppedFromEye(&eye, &way)} {
			if got && !isPossible || !got && isSure {
				t.Fatalf("the way %v is stopped: %t", way, got)
			}
		}
		if isSure {
			stopped++
		}
	}
	if stopped < rays/10 || stopped > rays/10*9 {
		t.Errorf("%d of %d rays are stopped, which tells little", stopped, rays)
	}
}
