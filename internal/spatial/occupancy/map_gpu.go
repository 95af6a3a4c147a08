package occupancy

import (
	"context"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// maxElection is the most votes that are sorted at once.
const maxElection = 1 << 26

// gpuStore takes a job for each step, so that the device is free while the next scan is read.
type gpuStore struct {
	device                 *gpu.Device
	volume                 Volume
	marks, states, logOdds *gpu.Buffer
}

func newGPUStore(ctx context.Context, device *gpu.Device, v Volume, hasOdds bool) (*gpuStore, error) {
	s := &gpuStore{device: device, volume: v}
	return s, device.Run(ctx, func(j *gpu.Job) error {
		s.marks, s.states = j.Zeros(4*v.words()), j.Zeros(4*v.words())
		if hasOdds {
			s.logOdds = j.Zeros(4 * v.Cells())
			j.Keep(s.logOdds)
		}
		j.Keep(s.marks, s.states)
		return nil
	})
}

func (s *gpuStore) walk(ctx context.Context, beams []Beam, sight bool) error {
	words, strides := unsafe.Slice(&beams[0].start[0], beamWords*len(beams)), s.volume.strides()
	return s.device.Run(ctx, func(j *gpu.Job) error {
		arrays := gpu.Arrays{"beams": gpu.Upload(j, words), "marks": s.marks, "states": s.states}
		j.Stage("walk")
		j.Launch(walkKernel.With("SIGHT", sight), gpu.Groups(len(beams), gpu.Threads),
			[]int32{int32(len(beams)), strides[0], strides[1]}, arrays)
		return nil
	})
}

func (s *gpuStore) update(ctx context.Context) error {
	return s.device.Run(ctx, func(j *gpu.Job) error {
		j.Stage("update")
		j.Launch(updateKernel, gpu.Groups(s.volume.words(), gpu.Threads),
			[]int32{int32(s.volume.words()), hitOdds, missOdds, lowestOdds, highestOdds},
			gpu.Arrays{"marks": s.marks, "states": s.states, "log_odds": s.logOdds})
		return nil
	})
}

func (s *gpuStore) adoptMarks() { s.marks, s.states = s.states, s.marks }

func (s *gpuStore) readStates(ctx context.Context) (packed, error) { return s.read(ctx, s.states) }

func (s *gpuStore) readMarks(ctx context.Context) (packed, error) { return s.read(ctx, s.marks) }

func (s *gpuStore) read(ctx context.Context, buffer *gpu.Buffer) (packed, error) {
	words := make(packed, s.volume.words())
	return words, s.device.Run(ctx, func(j *gpu.Job) error { return gpu.Download(j, words, buffer) })
}

func (s *gpuStore) elect(ctx context.Context, votes []Vote) (winners []int32, err error) {
	if len(votes) == 0 {
		return nil, nil
	}
	s.logOdds.Free() // the scans are over, and the sort needs the room
	const sortBytes = 24
	if int64(sortBytes*len(votes)) > s.device.Budget() || len(votes) > maxElection {
		return nil, gpu.ErrTooLarge
	}
	low, high := make([]uint32, len(votes)), make([]uint32, len(votes))
	for i, vote := range votes {
		low[i], high[i] = uint32(vote), uint32(vote>>32)
	}
	err = s.device.Run(ctx, func(j *gpu.Job) error {
		sorted, order := prim.Sort(j, prim.UploadKeys(j, low, high, voteBits), voteBits)
		j.Free(order)
		runs, err := prim.FindRuns(j, sorted, 0)
		if err != nil {
			return err
		}
		j.Stage("labels")
		elected := j.Alloc(8 * runs.Len)
		j.Launch(electKernel, gpu.Groups(runs.Len, gpu.Threads), uint32(runs.Len),
			gpu.Arrays{"low": sorted.Low, "high": sorted.High, "starts": runs.Starts, "winners": elected})
		winners = make([]int32, 2*runs.Len)
		return gpu.Download(j, winners, elected)
	})
	return winners, err
}

func (s *gpuStore) close() {
	s.marks.Free()
	s.states.Free()
	s.logOdds.Free()
}
