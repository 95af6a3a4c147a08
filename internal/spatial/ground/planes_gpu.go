package ground

import (
	"context"
	"image"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// windowParams mirrors wgsl/lib/ground_window.wgsl. Each kernel says what it takes for the arguments.
type windowParams struct {
	limits
	Columns, Rows, _, _ int32
	Arguments           [4]int32
}

// recorder launches the kernels for one window.
type recorder struct {
	*window
	job *gpu.Job
}

// planesGPU takes one round trip.
func (w *window) planesGPU(ctx context.Context, dev *device.Device) ([]plane, error) {
	planes := memory.Large[plane](len(w.spots))
	err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		r, spots := recorder{w, j}, device.Upload(j, w.spots)
		j.Stage("ground seeds")
		cleaner := r.withoutLow(spots, w.noise)
		clean := r.withoutLow(cleaner, w.noise)
		j.Free(cleaner)
		opened := r.seeds(clean)
		seeds := r.withoutLow(opened, w.pits)
		j.Free(opened)
		arrays := gpu.Arrays{"spots": spots, "clean": clean, "sectors": uploadSectors(j), "states": r.states(clean, seeds), "gradients": r.newWords()}
		j.Free(seeds)

		j.Stage("ground growth")
		for round := range int32(w.rounds + 1) {
			if round > 0 {
				r.launch(joinKernel, arrays.For(joinKernel), round)
			}
			r.launch(fitKernel, arrays.For(fitKernel), round, round)
		}
		r.launch(fitKernel, arrays.For(fitKernel), 0, int32(w.rounds))
		arrays["planes"] = j.Alloc(8 * len(planes))
		r.launch(planesKernel, arrays)
		return j.Read(gpu.Into(planes, arrays["planes"]))
	})
	return planes, dev.Explain(ctx, err, "finding the ground", cellBytes*len(planes))
}

func (r recorder) newWords() *gpu.Buffer { return r.job.Alloc(4 * len(r.spots)) }

func (r recorder) launch(kernel gpu.Kernel, arrays gpu.Arrays, arguments ...int32) {
	r.launchOver(1, kernel, arrays, arguments...)
}

// launchOver gives each square of so many cells a side one thread.
func (r recorder) launchOver(side int, kernel gpu.Kernel, arrays gpu.Arrays, arguments ...int32) {
	params := windowParams{limits: r.limits, Columns: int32(r.columns / side), Rows: int32(r.rows / side)}
	copy(params.Arguments[:], arguments)
	r.job.Launch(kernel, gpu.Groups(len(r.spots)/(side*side), gpu.Threads), params, arrays)
}

func uploadSectors(j *gpu.Job) *gpu.Buffer {
	var words []int32
	for _, sector := range sectors {
		for _, p := range sector {
			words = append(words, int32(p.X), int32(p.Y))
		}
	}
	return device.Upload(j, words)
}

func (r recorder) withoutLow(spots *gpu.Buffer, test supportTest) *gpu.Buffer {
	kept := r.newWords()
	r.launch(supportKernel, gpu.Arrays{"spots": spots, "kept": kept}, test.Depth, test.Slope, test.Share, test.Enough)
	return kept
}

// erode returns a new buffer.
func (r recorder) erode(spots *gpu.Buffer, shifts []image.Point) *gpu.Buffer {
	for i, shift := range shifts {
		least := r.newWords()
		r.launch(erodeKernel, gpu.Arrays{"spots": spots, "least": least}, int32(shift.X), int32(shift.Y))
		if i > 0 {
			r.job.Free(spots)
		}
		spots = least
	}
	return spots
}

func (r recorder) seeds(clean *gpu.Buffer) *gpu.Buffer {
	j, seeds, before := r.job, r.newWords(), r.newWords()
	j.Copy(seeds, 0, clean, 4*len(r.spots))
	j.Copy(before, 0, clean, 4*len(r.spots))
	var near *gpu.Buffer
	for _, o := range r.openings {
		eroded, centres := r.erode(clean, o.shifts()), r.newWords()
		if near == nil {
			near = eroded
		}
		r.launch(centresKernel, gpu.Arrays{"eroded": eroded, "near": near, "centres": centres})
		if eroded != near {
			j.Free(eroded)
		}
		opened := r.erode(centres, o.shifts())
		r.launch(compareKernel, gpu.Arrays{"opened": opened, "before": before, "seeds": seeds}, o.allowance)
		j.Free(opened, centres)
	}
	j.Free(near, before)
	return seeds
}

// states returns those of wgsl/lib/ground_window.wgsl, in which roofs and clumps are no seeds. It takes certain roofs out of clean.
func (r recorder) states(clean, seeds *gpu.Buffer) *gpu.Buffer {
	j, count := r.job, len(r.spots)/(blockSide*blockSide)
	lowest, bounds, states := j.Alloc(4*count), j.Alloc(16*count), r.newWords()
	r.launchOver(blockSide, blockLowestKernel, gpu.Arrays{"seeds": seeds, "lowest": lowest})
	r.launchOver(blockSide, blockBoundsKernel, gpu.Arrays{"lowest": lowest, "clean": clean, "bounds": bounds})
	r.launch(statesKernel, gpu.Arrays{"clean": clean, "seeds": seeds, "bounds": bounds, "states": states})
	j.Free(lowest, bounds)
	return states
}
