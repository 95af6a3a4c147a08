package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

type occupancyFlags struct {
	options              voxel.OccupancyOptions
	min, max             *geom.Vec3
	poses, calib, output string
	cameras              []string
}

type occupancyResult struct {
	computed
	Frames   int       `json:"frames"`
	Points   int       `json:"points"`
	Dropped  int       `json:"dropped_points"`
	Occupied int       `json:"occupied"`
	Free     int       `json:"free"`
	Unknown  int       `json:"unknown"`
	Size     float64   `json:"voxel_size"`
	Origin   geom.Vec3 `json:"origin"`
	Shape    [3]int    `json:"shape"`
}

func (a *app) occupancyCommand() *cobra.Command {
	var f occupancyFlags
	command := &cobra.Command{
		Use:     "occupancy FRAME... --poses FILE --size S [--min V --max V] [-o OUT.npz]",
		Short:   "Find free, occupied and unknown space from posed scans",
		Example: "  voxcast occupancy velodyne/*.bin --poses poses.txt --size 0.2 --max-range 50 -o map.npz",
		RunE: job(func(ctx context.Context, frames []string) error {
			if err := f.check(frames); err != nil {
				return err
			}
			read := func(context.Context) ([]voxel.Scan, error) { return f.read(a, frames) }
			return withSuitedDevice(ctx, a, frames, f.effort(frames), read, func(dev *engine.Device, scans []voxel.Scan) error { return a.occupancy(ctx, dev, scans, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("poses", "a `FILE` with a line for each frame: 12 numbers (KITTI), or time, position and quaternion (TUM)", into(&f.poses, parsePath))
	flags.Func("calib", "KITTI's calib.txt `FILE`, when the poses are those of its camera", into(&f.calib, parsePath))
	flags.Func("size", "the voxel's edge `S`", into(&f.options.Size, parseSize))
	flags.Func("min", "the lower corner `X,Y,Z` of the range; a range adds the dense arrays (default: around all beams)", into(&f.min, optional(parseVec3)))
	flags.Func("max", "the upper corner `X,Y,Z` of the range", into(&f.max, optional(parseVec3)))
	flags.Func("max-range", "cut beams that are longer than `D`; they free space but hit nothing (default inf)", into(&f.options.MaxRange, parseMaxRange))
	flags.Func("camera", "mark what the camera in `FILE`.json sees in mask_camera; repeat it for more cameras", into(&f.cameras, func(text string) ([]string, error) {
		path, err := parsePath(text)
		return append(f.cameras, path), err
	}))
	flags.FuncP("output", "o", "write the map to `FILE`.npz", into(&f.output, parsePath))
	require(command, "poses", "size")
	return command
}

func parseMaxRange(text string) (float64, error) {
	if distance, err := parseDistance(text); err == nil && distance > 0 {
		return distance, nil
	}
	return 0, errors.New("give a number above 0, or inf for no limit")
}

func (f *occupancyFlags) check(frames []string) error {
	if len(frames) == 0 {
		return usagef("name the frames, one file for each line of --poses")
	}
	if err := checkRange(f.min, f.max); err != nil {
		return err
	}
	if f.min != nil {
		f.options.Range, f.options.Labels = &geom.Box{Min: *f.min, Max: *f.max}, true
	} else if len(f.cameras) > 0 {
		return usagef("--camera makes a dense mask, which needs a range; add --min and --max")
	}
	return checkOutput(f.output, []geom.NamedArray{}, slices.Concat(frames, f.cameras, []string{f.poses, f.calib})...)
}

func (f *occupancyFlags) readPoses() ([]geom.Pose, error) {
	if f.calib != "" {
		return format.ReadKITTIPoses(f.poses, f.calib)
	}
	return format.ReadPoses(f.poses)
}

func (f *occupancyFlags) read(a *app, frames []string) ([]voxel.Scan, error) {
	poses, err := f.readPoses()
	if err != nil {
		return nil, err
	}
	if len(poses) != len(frames) {
		return nil, fmt.Errorf("%s has %s for %s; give one line for each frame, in their order",
			f.poses, counted(len(poses), "pose"), counted(len(frames), "frame"))
	}
	for _, path := range f.cameras {
		camera, err := format.ReadCamera(path)
		if err != nil {
			return nil, err
		}
		f.options.Cameras = append(f.options.Cameras, camera)
	}
	scans := make([]voxel.Scan, len(frames))
	for i, path := range frames {
		scans[i] = voxel.Scan{Points: cloudFile{a, path, format.Options{SkipAttributes: !f.options.Labels}}, Pose: poses[i]}
	}
	return scans, nil
}

func (a *app) occupancy(ctx context.Context, dev *engine.Device, scans []voxel.Scan, f occupancyFlags) error {
	space, err := voxel.NewOccupancy(ctx, dev, scans, f.options)
	if errors.Is(err, engine.ErrTooLarge) && f.options.Range == nil {
		return fmt.Errorf("%w (the range is around all beams; --max-range, or --min and --max, set it)", err)
	} else if err != nil {
		return err
	}
	if space.Dropped > 0 {
		a.warnf("dropped %s at the sensor or with a coordinate that is not finite", counted(space.Dropped, "point"))
	}
	occupied, free, shape := space.Index(voxel.Occupied), space.Index(voxel.Free), space.Shape[:]
	arrays := []geom.NamedArray{
		named("occupied_index", occupied, len(occupied)/3, 3),
		named("free_index", free, len(free)/3, 3),
		named("origin", space.Origin[:], 3),
		named("voxel_size", []float64{space.Size}),
	}
	if f.options.Range != nil {
		if space.CameraMask == nil {
			space.CameraMask = make([]bool, len(space.State))
		}
		arrays = append(arrays, named("state", space.State, shape...), named("labels", space.Labels, shape...),
			named("mask_lidar", space.LidarMask(), shape...), named("mask_camera", space.CameraMask, shape...))
	}
	if err := writeOutput(ctx, f.output, arrays); err != nil {
		return err
	}
	result := occupancyResult{
		computed: a.computedOn(dev), Frames: len(scans), Points: space.Points, Dropped: space.Dropped,
		Occupied: len(occupied) / 3, Free: len(free) / 3, Unknown: len(space.State) - (len(occupied)+len(free))/3,
		Size: space.Size, Origin: space.Origin, Shape: space.Shape,
	}
	words := fmt.Sprintf("%s and %s of size %g from %s in %s", counted(result.Occupied, "occupied voxel"), counted(result.Free, "free voxel"),
		space.Size, counted(space.Points-space.Dropped, "point"), counted(len(scans), "frame"))
	return a.report(result, result.summary(words, f.output))
}
