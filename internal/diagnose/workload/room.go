package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

const roomSize, roomDepthMax = 0.01, 3

// RoomFrames is how many frames the workload room fuses.
const RoomFrames = 500

// Room returns the workload that fuses some frames, repeated to a count, and meshes them. They have one size, colours,
// and depths in millimetres.
func Room(frames []fusion.Frame, count int) Workload {
	return Workload{"room", func() Job {
		var depths []uint16
		var colors []uint8
		var intrinsics, extrinsics []float64
		for _, f := range frames {
			depths, colors = append(depths, f.Depth...), append(colors, f.Color...)
			for axis, row := range f.Camera.Rotation {
				intrinsics = append(intrinsics, f.Camera.Intrinsic[axis][:]...)
				extrinsics = append(extrinsics, row[0], row[1], row[2], -row.Dot(f.Camera.Eye))
			}
			extrinsics = append(extrinsics, 0, 0, 0, 1)
		}
		n, camera := len(frames), frames[0].Camera
		input := []geom.NamedArray{
			{Name: "depth", Array: geom.NewArray(depths, n, camera.Height, camera.Width)},
			{Name: "color", Array: geom.NewArray(colors, n, camera.Height, camera.Width, 3)},
			{Name: "intrinsic", Array: geom.NewArray(intrinsics, n, 3, 3)},
			{Name: "extrinsic", Array: geom.NewArray(extrinsics, n, 4, 4)},
		}
		return Job{input, func(ctx context.Context, dev *engine.Device) (Report, error) { return runRoom(ctx, dev, frames, count) }}
	}}
}

func runRoom(ctx context.Context, dev *engine.Device, distinct []fusion.Frame, count int) (report Report, err error) {
	frames := make([]fusion.Frame, count)
	for i := range frames {
		frames[i] = distinct[i%len(distinct)]
		frames[i].DepthMax = roomDepthMax
	}
	var volume *fusion.Volume
	defer func() { err = errors.Join(err, volume.Close()) }()
	for i, perCall := range []int{1, count} {
		if err := volume.Close(); err != nil {
			return Report{}, err
		}
		var timing Timing
		if volume, timing, err = measure(ctx, []string{"one_at_a_time", "together"}[i], func(ctx context.Context) (*fusion.Volume, error) {
			return fuseRoom(ctx, dev, frames, perCall)
		}, (*fusion.Volume).Close); err != nil {
			return Report{}, err
		}
		samples, err := opaque.Unwrap(volume).Read(ctx)
		if err != nil {
			return Report{}, err
		}
		if err := checkSamples(samples, distinct, count); err != nil {
			return Report{}, fmt.Errorf("%s: wrong output: %w", timing.Name, err)
		}
		timing.Count, timing.Unit = count, "frames"
		report.Timings = append(report.Timings, timing)
	}

	mesh, timing, err := measure(ctx, "mesh", func(ctx context.Context) (*geom.Mesh, error) { return volume.Mesh(ctx, fusion.MeshOptions{}) }, leaveToGC)
	if err != nil {
		return Report{}, err
	}
	samples, err := opaque.Unwrap(volume).Read(ctx)
	if err != nil {
		return Report{}, err
	}
	if timing.Outcome.Sum, err = checkSurface(samples, mesh); err != nil {
		return Report{}, fmt.Errorf("mesh: wrong output: %w", err)
	}
	timing.Count, timing.Unit = mesh.Len(), "triangles"
	report.Triangles, report.Timings = mesh.Len(), append(report.Timings, timing)
	return report, nil
}

// fuseRoom starts from nothing, so the volume's growth is timed too.
func fuseRoom(ctx context.Context, dev *engine.Device, frames []fusion.Frame, perCall int) (*fusion.Volume, error) {
	volume, err := fusion.NewVolume(ctx, dev, fusion.Options{Size: roomSize, Color: true})
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(frames, perCall) {
		if err := volume.Integrate(ctx, some...); err != nil {
			return nil, errors.Join(err, volume.Close())
		}
	}
	if err := opaque.Unwrap(volume).Flush(ctx); err != nil { // The last frames are fused on the clock too.
		return nil, errors.Join(err, volume.Close())
	}
	return volume, nil
}
