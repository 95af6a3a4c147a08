package visibility

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// The constants of wgsl/lib/samples.wgsl, which explains them.
const sampleSteps, sampleMask, blockWords, stripes = 512, 1<<27 - 1, 16, 16

// These go by the low two bits of a voxel's number.
var scramble, unscramble = [4]uint32{0x4f1bbcd, 1, 1, 0x4f1bbcd}, [4]uint32{0x81a905, 1, 1, 0x81a905}

const coreRows = 1 << 11

// blocks are the occupied groups of 2×2×2 voxels, on the host.
type blocks struct {
	frame frame
	// indices has three numbers for each, and samples blockWords.
	indices []int32
	samples []uint32
}

func (b *blocks) len() int { return len(b.indices) / 3 }

func sampleOffset(sample uint32, voxel int) (x, y, z float64) {
	packed := (sample - 1) * unscramble[voxel&3]
	return (float64(packed&511) + 0.5) / sampleSteps, (float64(packed>>9&511) + 0.5) / sampleSteps, (float64(packed>>18&511) + 0.5) / sampleSteps
}

// errNoRoom is no gpu.ErrTooLarge, which would have the planner try smaller parts.
var errNoRoom = errors.New("there is no room for the voxels")

// sampleBlocks keeps one point of each voxel that lies within the survey's bounds.
func sampleBlocks(ctx context.Context, points *outofcore.Cloud, survey *outofcore.Survey, size, stretch float64, most int) (*blocks, error) {
	const belowBounds = 0.318 // of a block, which keeps points on a lattice of their own off the faces
	width := 2 * size
	origin := prim.BoxOf(survey.Bounds).Min.Sub(geom.Vec3{1, 1, stretch}.Scale(belowBounds * width))
	plan := &outofcore.Voxels{Points: points, Survey: survey, Place: func(_ []prim.Interval, splits []uint32) (cells.Lattice, error) {
		return cells.OfStretched(survey.Bounds, splits, width, stretch, origin)
	}}
	defer plan.Close()
	all := &blocks{frame: newFrame(origin, width, stretch)}
	var indices [][]int32
	var samples [][]uint32
	total := 0
	if err := plan.Each(ctx, func(part outofcore.Part) error {
		own, err := samplePart(ctx, part, all.frame)
		if err != nil {
			return err
		}
		indices, samples = append(indices, own.indices), append(samples, own.samples)
		if total += own.len(); total > most {
			return errNoRoom
		}
		return nil
	}); err != nil {
		return nil, err
	}
	all.indices, all.samples = slices.Concat(indices...), slices.Concat(samples...)
	return all, nil
}

func samplePart(ctx context.Context, part outofcore.Part, f frame) (own blocks, err error) {
	if part.Crowd != nil {
		return sampleCrowd(ctx, part, f)
	}
	groups, indices, err := reduce.ByCell(ctx, part.Lattice, part.Cloud, true)
	if err != nil {
		return own, err
	}
	defer groups.Close()
	if own.indices, err = indices.Take(ctx); err != nil {
		return own, err
	}
	own.samples, err = pickSamples(ctx, groups, part.Cloud, f)
	return own, err
}

func sampleCrowd(ctx context.Context, part outofcore.Part, f frame) (blocks, error) {
	own := blocks{indices: part.Cell, samples: make([]uint32, blockWords)}
	return own, part.Crowd.Each(ctx, 0, func(some *device.Cloud) error {
		all, err := reduce.OneGroup(ctx, some.Device, some.Len)
		if err != nil {
			return err
		}
		defer all.Close()
		samples, err := pickSamples(ctx, all, some, f)
		for voxel, sample := range samples[:min(8, len(samples))] {
			own.samples[voxel] = max(own.samples[voxel], sample)
			own.samples[8+voxel] |= samples[8+voxel]
		}
		return err
	})
}

func pickSamples(ctx context.Context, groups reduce.Groups, points *device.Cloud, f frame) ([]uint32, error) {
	samples := memory.Large[uint32](blockWords * groups.Len())
	if points.Device.GPU == nil {
		if single := points.Single(); single != nil {
			return samples, pickSamplesCPU(ctx, samples, groups, single.Host, f)
		}
		return samples, pickSamplesCPU(ctx, samples, groups, points.Double().Host, f)
	}
	return samples, points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("samples")
		picked := j.Zeros(4 * len(samples))
		j.Launch(sampleKernel.With("DOUBLE", points.Double() != nil), gpu.Groups(groups.Order.Len, gpu.Threads), &struct {
			Frame         frame
			Count, Blocks uint32
		}{f, uint32(groups.Order.Len), uint32(groups.Len())},
			gpu.Arrays{"points": points.Columns[record.Points].Buffer, "order": groups.Order.Buffer, "splits": groups.Splits.Buffer, "samples": picked})
		return gpu.Download(j, samples, picked)
	})
}

func pickSamplesCPU[T prim.Float](ctx context.Context, samples []uint32, groups reduce.Groups, xyz []T, f frame) error {
	order, splits := groups.Order.Host, groups.Splits.Host
	// Each point's word is made in the order of the rows, so that the jumps of the sorted order fetch 4 bytes and not 24.
	steps := memory.Large[uint32](groups.Points)
	if err := parallel.For(ctx, len(steps), 8*coreRows, func(_, start, end int) {
		for row := start; row < end; row++ {
			for axis, x := range xyz[3*row:][:3] {
				steps[row] |= uint32(int64(math.Floor(f.along(axis, float64(x))*sampleSteps))&(sampleSteps-1)) << (9 * axis)
			}
		}
	}); err != nil {
		return err
	}
	return parallel.For(ctx, groups.Len(), coreRows, func(_, start, end int) {
		for block := start; block < end; block++ {
			own := samples[blockWords*block:][:blockWords]
			for _, row := range order[splits[block]:splits[block+1]] {
				packed := steps[row]
				voxel := packed>>8&1 | packed>>16&2 | packed>>24&4
				own[voxel] = max(own[voxel], 1+packed*scramble[voxel&3]&sampleMask)
				own[8+voxel] |= 1<<(packed>>4&15) | 1<<(stripes+packed>>13&15)
			}
		}
	})
}
