package op

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
	"github.com/voxcast/voxcast/voxel"
)

// poseOptions place the frames of a moving sensor.
type poseOptions struct {
	File  Data[lateFile] `flag:"poses" help:"take each frame's pose from {FILE}, in the format of KITTI, TUM or Redwood (default: the poses that the frames record)"`
	Frame string         `flag:"frame" oneof:"sensor world" help:"the {KIND} of coordinates that the frames are in: sensor or world (default: what each frame records, or else sensor)"`
	Calib Data[lateFile] `flag:"calib" help:"convert KITTI's camera poses to LiDAR poses with its calib.txt {FILE}"`
}

// lateFile is left for the operation to read, since the poses and their calibration are read together.
type lateFile struct{}

func (*lateFile) Load(context.Context, *input.Reader, string) error { return nil }

// coordinates are the words of --frame.
var coordinates = map[string]geom.Coordinates{"sensor": geom.SensorCoordinates, "world": geom.WorldCoordinates}

// ParseCoordinates takes a word of --frame.
func ParseCoordinates(word string) (geom.Coordinates, error) {
	if kind, isKnown := coordinates[word]; isKnown {
		return kind, nil
	}
	return 0, errors.New("give sensor or world")
}

func (o *poseOptions) check() error {
	if o.Calib.IsGiven() && !o.File.IsGiven() {
		return Usagef("--calib needs --poses FILE")
	}
	return nil
}

// read returns the poses. Without a file each frame gets the zero pose, which stands for the one that it records.
func (o *poseOptions) read(job *Job, entries []input.Entry) (geom.Trajectory, error) {
	if !o.File.IsGiven() {
		return geom.Trajectory{Poses: make([]geom.Pose, len(entries))}, nil
	}
	trajectory, err := job.Reader.Given.ReadTrajectory(o.File.Path)
	if fault, ok := errors.AsType[*format.PoseError](err); ok && fault.Index < len(entries) && frames.Times(entries) == nil {
		return trajectory, fmt.Errorf("%w (this is the pose of %s)", err, entries[fault.Index].Name)
	}
	if err == nil && o.Calib.IsGiven() {
		trajectory.Poses, err = job.Reader.Given.ReadKITTIPoses(o.File.Path, o.Calib.Path)
	}
	return trajectory, err
}

// pair goes by time if both the frames' names and the poses have one, and otherwise by order. Some frame gets a pose.
func (o *poseOptions) pair(job *Job, entries []input.Entry) ([]*geom.Pose, error) {
	trajectory, err := o.read(job, entries)
	if err != nil {
		return nil, err
	}
	if times := frames.Times(entries); times != nil && trajectory.Times != nil {
		if at := slices.IndexFunc(trajectory.Times, math.IsNaN); at >= 0 {
			return nil, fmt.Errorf("%s: the time of pose %d is not a number, and frames such as %s find their poses by time; correct or delete its row",
				o.File.Path, at+1, entries[0].Name)
		}
		poses := frames.PosesAt(trajectory, times)
		if slices.ContainsFunc(poses, func(pose *geom.Pose) bool { return pose != nil }) {
			return poses, nil
		}
		apart := fmt.Sprintf("no frame has a pose near in time: %s is at %.3f s, and %s goes from %.3f to %.3f s", entries[0].Name, times[0],
			o.File.Path, frames.Seconds(slices.Min(trajectory.Times)), frames.Seconds(slices.Max(trajectory.Times)))
		if len(trajectory.Poses) != len(entries) {
			return nil, fmt.Errorf("%s; give the poses of this recording, on the frames' clock or one for each frame", apart)
		}
		job.Warnf("%s; they are as many, so they are paired by their order", apart)
	}
	if err := o.checkCount(trajectory, entries); err != nil {
		return nil, err
	}
	if o.File.IsGiven() {
		job.Reader.WarnOfTextOrder(entries)
	}
	poses := make([]*geom.Pose, len(entries))
	for i := range poses {
		poses[i] = &trajectory.Poses[i]
	}
	return poses, nil
}

func warnOfUnposed(job *Job, names []string) {
	if len(names) > 0 {
		job.Warnf("left out %s with no pose near in time, from %s on", Counted(len(names), "frame"), names[0])
	}
}

// PosedFrames pairs frames with the poses in a file, as fuse does. Without a file, each gets the zero pose.
func PosedFrames(reader *input.Reader, entries []input.Entry, posesPath, calibrationPath string) (posed []frames.Frame, err error) {
	job, o := &Job{Reader: reader}, poseOptions{File: Data[lateFile]{Path: posesPath}, Calib: Data[lateFile]{Path: calibrationPath}}
	if err := o.check(); err != nil {
		return nil, err
	}
	poses, err := o.pair(job, entries)
	var unposed []string
	for i, pose := range poses {
		if pose == nil {
			unposed = append(unposed, entries[i].Name)
		} else {
			posed = append(posed, frames.Frame{Entry: entries[i], Pose: *pose})
		}
	}
	warnOfUnposed(job, unposed)
	return posed, err
}

// checkCount refuses poses that cannot be paired with the frames by their order.
func (o *poseOptions) checkCount(trajectory geom.Trajectory, entries []input.Entry) error {
	count := len(trajectory.Poses)
	if count == len(entries) {
		return nil
	}
	consequence := "the last is " + entries[len(entries)-1].Name
	if count < len(entries) {
		consequence = entries[count].Name + " is the first without one"
	}
	return fmt.Errorf("%s has %s for %s, of which %s; give one pose for each frame, in their order",
		o.File.Path, Counted(count, "pose"), Counted(len(entries), "frame"), consequence)
}

// openFirstScan tells the unit, and a forgotten --poses.
func (o *poseOptions) openFirstScan(ctx context.Context, job *Job, entry input.Entry) (*input.Item, error) {
	for _, other := range job.Entries[1:] {
		if job.Reader.Given.HasArrays(other.Name) { // Its faults cost nothing to find now.
			if err := job.Reader.CheckFrame(ctx, other); err != nil {
				return nil, err
			}
		}
	}
	first, err := job.Reader.Open(ctx, entry, input.Want{Bare: true})
	if err != nil {
		return nil, err
	}
	if job.Reader.NoteUnits(ctx, first); !o.File.IsGiven() && first.Schema.Viewpoint == nil {
		return nil, Usagef("%s needs --poses FILE, since %s records no pose", job.Name, first.Name())
	}
	return first, nil
}

func (o *poseOptions) scan(job *Job, entry input.Entry, pose geom.Pose) voxel.Scan {
	return voxel.Scan{Points: job.Reader.Frame(entry), Pose: pose, Coordinates: coordinates[o.Frame]}
}
