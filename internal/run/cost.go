package run

import (
	"runtime"

	"github.com/voxcast/voxcast/internal/op"
)

// Cost is a rough guess at the seconds that some work takes on one core, and on a GPU that is open.
type Cost struct{ Core, GPU float64 }

// These are all that "auto" goes by. Each is for one unit of an op.Effort. `bench/compare.py gpu auto` checks the first.
var (
	groupedByte  = Cost{Core: 10e-9, GPU: 0.5e-9}
	scannedByte  = Cost{Core: 2.5e-9, GPU: 0.25e-9}
	triangle     = Cost{Core: 1.3e-6}
	ray          = Cost{Core: 400e-9}
	closest      = Cost{Core: 150e-9}
	surfaceVoxel = Cost{Core: 2.5e-6}
	solidCell    = Cost{Core: 1.5e-6}
	crossedCell  = Cost{Core: 100e-9}
)

const (
	// openingSeconds is the time to open a GPU and compile its kernels.
	openingSeconds = 0.5
	// usefulCores is how many share a job before memory holds them up.
	usefulCores = 8
)

func costOf(e op.Effort) Cost {
	return groupedByte.Times(e.Grouped).Add(scannedByte.Times(e.Scanned)).
		Add(triangle.Times(e.Triangles)).Add(ray.Times(e.Rays)).Add(closest.Times(e.Closest)).
		Add(surfaceVoxel.Times(e.SurfaceVoxels)).Add(solidCell.Times(e.SolidCells)).Add(crossedCell.Times(e.Cells))
}

// Add returns the cost of both.
func (c Cost) Add(other Cost) Cost { return Cost{c.Core + other.Core, c.GPU + other.GPU} }

// Times returns the cost of so many.
func (c Cost) Times(count float64) Cost { return Cost{c.Core * count, c.GPU * count} }

// SuitsCPU reports whether cpu would be done before a GPU that has yet to be opened.
func (c Cost) SuitsCPU() bool { return c.Saving() < openingSeconds }

// Saving is the seconds by which a GPU that is open would be done before cpu.
func (c Cost) Saving() float64 {
	return c.Core/float64(min(runtime.GOMAXPROCS(0), usefulCores)) - c.GPU
}
