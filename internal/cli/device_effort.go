package cli

import (
	"cmp"
	"context"
	"math"
	"os"
	"runtime"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/voxel"
)

// effort is a rough guess at the seconds that one core needs for some work. Reading is left out: no GPU shortens it.
type effort float64

// These were measured on real scans and a mesh of 100,000 triangles.
const (
	byteEffort     effort = 10e-9 // of a cloud's file
	triangleEffort effort = 1.3e-6
	rayEffort      effort = 400e-9
	closestEffort  effort = 150e-9 // for a point, times the square root of the triangles
	surfaceEffort  effort = 2.5e-6 // for a voxel on a mesh
	solidEffort    effort = 1.5e-6 // for a cell of a mesh's box
	cellEffort     effort = 100e-9 // for a cell that is carved by a view, or crossed by a beam
)

// isSmall reports whether cpu would be done before a GPU had opened and compiled its kernels.
func (e effort) isSmall() bool {
	const openingSeconds, usefulCores = 0.8, 8
	return float64(e)/float64(min(runtime.GOMAXPROCS(0), usefulCores)) < openingSeconds
}

// withSuitedDevice is withDevice, except that "auto" gives a small job to cpu and leaves the runtime unloaded.
// Large files settle that before they are read. Small ones are quick to read, and then asked, if it is not nil, adds
// the rays, points or cells that they come to.
func withSuitedDevice[Input any](ctx context.Context, a *app, files []string, asked func(Input) effort,
	read func(context.Context) (Input, error), work func(*engine.Device, Input) error,
) error {
	if a.turn != nil {
		return takeTurn(ctx, a, asked, read, work)
	}
	choice, err := a.chooseDevice()
	if err != nil {
		return err
	}
	total := byteEffort * effort(unpackedBytes(files))
	if !failover.IsAuto(choice.spec) || !total.isSmall() {
		return withChosenDevice(ctx, a, choice, read, work)
	}
	input, err := read(ctx)
	if err != nil {
		return err
	}
	if asked != nil {
		total += asked(input)
	}
	if total.isSmall() {
		choice.spec = "cpu"
		a.warnOfNoRuntime()
	}
	return withChosenDevice(ctx, a, choice, func(context.Context) (Input, error) { return input, nil }, work)
}

// warnOfNoRuntime is for a job that goes to cpu without a look at the GPUs.
func (a *app) warnOfNoRuntime() {
	if reason := wgpu.Missing(); reason != nil {
		a.warnf("%s", failover.RunningOnCPU(reason))
	}
}

// unpackedBytes passes over a missing file, which reading reports.
func unpackedBytes(paths []string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += unpacked(path, info.Size())
		}
	}
	return total
}

func unpacked(path string, size int64) int64 {
	const lazRatio = 4
	if hasExtension(path, ".laz") {
		return lazRatio * size
	}
	return size
}

func (s sceneFiles) triangles() (total effort) {
	for _, mesh := range s.meshes {
		total += effort(mesh.Len())
	}
	return total
}

func cellsIn(box geom.Box, size float64) effort {
	if box.IsEmpty() {
		return 0
	}
	sides := box.Size().Scale(1 / size)
	return effort((sides[0] + 1) * (sides[1] + 1) * (sides[2] + 1))
}

func (f gridFlags) effort(input sceneFiles) effort {
	if input.triangles() == 0 {
		return 0
	}
	cells := cellsIn(input.bounds(), f.Size)
	total := triangleEffort*input.triangles() + surfaceEffort*effort(3*math.Pow(float64(cells), 2.0/3))
	if f.solid {
		total += solidEffort * cells
	}
	return total
}

func (input castInput) effort() effort {
	return triangleEffort*input.triangles() + rayEffort*effort(product(input.rays.Shape()))
}

func (f distanceFlags) effort(input distanceInput) effort {
	each := closestEffort*effort(math.Sqrt(float64(input.triangles()))) + rayEffort*effort(max(f.samples, 1))
	return triangleEffort*input.triangles() + each*effort(product(input.points.Shape()))
}

// effort is that of the pictures of a flight, or of one if that is nil.
func (f renderFlags) effort(flight *picture.Path) func(sceneFiles) effort {
	return func(files sceneFiles) effort {
		image := cmp.Or(f.camera.image, defaultImage)
		rays := effort(image.width * image.height)
		if f.style.Mode == picture.Shaded {
			rays *= 2 * effort(1+cmp.Or(f.style.Samples, picture.DefaultSamples)) // rays of light are scattered, and so slower
		}
		if flight != nil {
			rays *= effort(flight.Frames())
		}
		return triangleEffort*files.triangles() + rayEffort*rays
	}
}

func (f carveFlags) effort(views int) func(*geom.Voxels) effort {
	return func(saved *geom.Voxels) effort {
		if saved != nil {
			return cellEffort * effort(views*len(saved.Index)/3)
		}
		return cellEffort * effort(views) * cellsIn(geom.Box{Min: *f.min, Max: *f.max}, f.size)
	}
}

// effort goes by the size of the frames, since they are read only as they are needed.
func (f occupancyFlags) effort(frames []string) func([]voxel.Scan) effort {
	const beamBytes, usualRange = 16, 20.0
	return func([]voxel.Scan) effort {
		reach := min(cmp.Or(f.options.MaxRange, usualRange), usualRange) / f.options.Size
		total := cellEffort * effort(float64(unpackedBytes(frames))/beamBytes*reach)
		if f.min != nil {
			total += cellEffort * cellsIn(geom.Box{Min: *f.min, Max: *f.max}, f.options.Size)
		}
		return total
	}
}
