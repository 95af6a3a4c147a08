package op

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/voxel"
)

type occupancyOptions struct {
	Poses    poseOptions
	Rule     string             `flag:"rule" oneof:"returns octomap" help:"the {RULE} for occupied voxels: returns (any voxel that holds a point) or octomap (later scans can clear a voxel); the default is returns"`
	Size     float64            `flag:"size" number:"positive" required:"true" help:"the voxel size {S}"`
	Min      *geom.Vec3         `flag:"min" help:"map only the box from {X,Y,Z} to --max, and also write dense arrays for it (default: a box around all beams)"`
	Max      *geom.Vec3         `flag:"max" help:"the upper corner {X,Y,Z} of the box that starts at --min"`
	MaxRange beamRange          `flag:"max-range" help:"shorten longer beams to {D}, so that they mark free space but no hit (default inf)"`
	Cameras  []Data[cameraFile] `flag:"camera" help:"record in mask_camera which voxels the camera in {FILE}.json sees; repeat it for more cameras"`

	poses []geom.Pose
}

// mapVersion is that of a saved grid, as which a map is opened.
const mapVersion = 1

type beamRange float64

type occupancyResult struct {
	Computed
	Frames   int       `json:"frames"`
	Points   int       `json:"points"`
	Dropped  int       `json:"dropped_points"`
	Withheld int       `json:"withheld_points"`
	Occupied int       `json:"occupied"`
	Free     int       `json:"free"`
	Unknown  int       `json:"unknown"`
	Size     float64   `json:"voxel_size"`
	Origin   geom.Vec3 `json:"origin"`
	Shape    [3]int    `json:"shape"`
}

func init() {
	register(Operation{
		Name: "occupancy", Usage: "FRAME... [--poses FILE] --size S [--min V --max V] [-o OUT.npz]",
		Summary: "Find free, occupied and unknown space from posed scans",
		Example: "  voxcast occupancy velodyne/ --poses poses.txt --size 0.2 --max-range 50 -o map.npz",
		Takes:   Cloud, Inputs: Separate, InputWords: "the frames: one cloud for each pose",
		Output:   "write the map to {FILE}.npz",
		Defaults: &occupancyOptions{},
		Fixes:    []Fix{{Words: "a voxel that holds a return is occupied"}},
	})
}

func (*occupancyOptions) Gives(Kind) Kind { return Arrays }
func (*occupancyOptions) Margin() Margin {
	return Margin{Whole: "follows each beam all the way from its sensor"}
}

// Effort goes by the size of the frames, since they are read only as they are needed.
func (o *occupancyOptions) Effort(bytes float64) Effort {
	const beamBytes, usualRange = 16, 20.0
	effort := Effort{Grouped: bytes, Cells: bytes / beamBytes * min(cmp.Or(float64(o.MaxRange), usualRange), usualRange) / o.Size}
	if o.Min != nil {
		effort.Cells += cellsIn(geom.Box{Min: *o.Min, Max: *o.Max}, o.Size)
	}
	return effort
}

func (r *beamRange) UnmarshalText(text []byte) error {
	distance, err := parseDistance(string(text))
	if *r = beamRange(distance); err != nil || distance <= 0 {
		return errors.New("give a number above 0, or inf for no limit")
	}
	return nil
}

func (o *occupancyOptions) Check(*Job) error {
	if err := cmp.Or(o.Poses.check(), checkRange(o.Min, o.Max)); err != nil || o.Min != nil || len(o.Cameras) == 0 {
		return err
	}
	return Usagef("--camera makes a dense mask, which needs a range; add --min and --max")
}

func (o *occupancyOptions) Prepare(job *Job) error {
	if o.Poses.File.IsGiven() || o.Rule == "octomap" {
		job.Reader.WarnOfTextOrder(job.Entries)
	}
	trajectory, err := o.Poses.read(job, job.Entries)
	if err != nil {
		return err
	}
	o.poses = trajectory.Poses
	return o.Poses.checkCount(trajectory, job.Entries)
}

func (o *occupancyOptions) Read(ctx context.Context, job *Job) error {
	_, err := o.Poses.openFirstScan(ctx, job, job.Entries[0])
	return err
}

func (o *occupancyOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := voxel.OccupancyOptions{Size: o.Size, MaxRange: float64(o.MaxRange)}
	if o.Rule == "octomap" {
		options.Rule = voxel.OctoMap
	}
	if o.Min != nil {
		options.Range, options.Labels = &geom.Box{Min: *o.Min, Max: *o.Max}, true
	}
	for _, camera := range o.Cameras {
		options.Cameras = append(options.Cameras, camera.Value.Camera)
	}
	scans := make([]voxel.Scan, len(job.Entries))
	for i, entry := range job.Entries {
		scans[i] = o.Poses.scan(job, entry, o.poses[i])
	}
	space, err := voxel.NewOccupancy(ctx, job.Device, scans, options)
	if errors.Is(err, engine.ErrTooLarge) && options.Range == nil {
		return Result{}, fmt.Errorf("%w (the range is around all beams; --max-range, or --min and --max, set it)", err)
	} else if err != nil {
		return Result{}, err
	}
	if space.Dropped > 0 {
		job.Warnf("dropped %s at the sensor or with a coordinate that is not finite", Counted(space.Dropped, "point"))
	}
	known := len(space.State) - bytes.Count(space.State, []byte{voxel.Unknown})
	if err := job.fit(memory.Need{Count: known, Each: 12, What: "known voxels", Remedy: func(most int) string {
		return fmt.Sprintf("use a size of at least %g", cells.SizeAbove(o.Size*math.Sqrt(float64(known)/float64(most))))
	}}); err != nil {
		return Result{}, err
	}
	occupied, free, shape := space.Index(voxel.Occupied), space.Index(voxel.Free), space.Shape[:]
	arrays := []geom.NamedArray{
		named("occupied_index", occupied, len(occupied)/3, 3),
		named("free_index", free, len(free)/3, 3),
		named("origin", space.Origin[:], 3),
		named("voxel_size", []float64{space.Size}),
		named("format_version", []int32{mapVersion}),
	}
	if options.Range != nil {
		if space.CameraMask == nil {
			space.CameraMask = make([]bool, len(space.State))
		}
		arrays = append(arrays, named("state", space.State, shape...), named("labels", space.Labels, shape...),
			named("mask_lidar", space.LidarMask(), shape...), named("mask_camera", space.CameraMask, shape...))
	}
	result := occupancyResult{
		Frames: len(scans), Points: space.Points, Dropped: space.Dropped, Withheld: space.Withheld,
		Occupied: len(occupied) / 3, Free: len(free) / 3, Unknown: len(space.State) - (len(occupied)+len(free))/3,
		Size: space.Size, Origin: space.Origin, Shape: space.Shape,
	}
	words := fmt.Sprintf("%s and %s of size %s from %s in %s", Counted(result.Occupied, "occupied voxel"), Counted(result.Free, "free voxel"),
		job.Unit.Amount(space.Size), usedWords(space.Points-space.Dropped, space.Withheld), Counted(len(scans), "frame"))
	return Result{arrays, func(context.Context) (Report, error) {
		result.Computed = job.Computed()
		return report(result, words), nil
	}}, nil
}
