package op

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
)

// pair gives each frame its pose and its colours, and leaves out those that have none near in time.
func (o *fuseOptions) pair(job *Job, entries []input.Entry) ([]frames.Frame, error) {
	poses, err := o.pairPoses(job, entries)
	if err != nil {
		return nil, err
	}
	colors, err := o.pairColors(job, entries)
	if err != nil {
		return nil, err
	}
	var paired []frames.Frame
	var unposed, uncolored []string
	for i, entry := range entries {
		switch {
		case poses[i] == nil:
			unposed = append(unposed, entry.Name)
		case o.Color.IsGiven() && colors[i] == "":
			uncolored = append(uncolored, entry.Name)
		default:
			paired = append(paired, frames.Frame{Entry: entry, Pose: *poses[i], Color: colors[i]})
		}
	}
	if len(paired) == 0 {
		return nil, fmt.Errorf("%s has no colour image within %g s in %s, and nor has any other frame with a pose; give the images of the same recording, or leave out --color",
			uncolored[0], frames.NearSeconds, o.Color.Path)
	}
	if len(unposed) > 0 {
		job.Warnf("left out %s with no pose near in time, from %s on", Counted(len(unposed), "frame"), unposed[0])
	}
	if len(uncolored) > 0 {
		job.Warnf("left out %s with no colour image near in time, from %s on", Counted(len(uncolored), "frame"), uncolored[0])
	}
	o.leftOut = len(entries) - len(paired)
	return paired, nil
}

// pairPoses goes by time if both the frames' names and the poses have one, and otherwise by order. Some frame gets a pose.
func (o *fuseOptions) pairPoses(job *Job, entries []input.Entry) ([]*geom.Pose, error) {
	trajectory, err := o.Poses.read(job, entries)
	if err != nil {
		return nil, err
	}
	if times := frames.Times(entries); times != nil && trajectory.Times != nil {
		if at := slices.IndexFunc(trajectory.Times, math.IsNaN); at >= 0 {
			return nil, fmt.Errorf("%s: the time of pose %d is not a number, and frames such as %s find their poses by time; correct or delete its row",
				o.Poses.File.Path, at+1, entries[0].Name)
		}
		poses := frames.PosesAt(trajectory, times)
		if slices.ContainsFunc(poses, func(pose *geom.Pose) bool { return pose != nil }) {
			return poses, nil
		}
		apart := fmt.Sprintf("no frame has a pose near in time: %s is at %.3f s, and %s goes from %.3f to %.3f s", entries[0].Name, times[0],
			o.Poses.File.Path, frames.Seconds(slices.Min(trajectory.Times)), frames.Seconds(slices.Max(trajectory.Times)))
		if len(trajectory.Poses) != len(entries) {
			return nil, fmt.Errorf("%s; give the poses of this recording, on the frames' clock or one for each frame", apart)
		}
		job.Warnf("%s; they are as many, so they are paired by their order", apart)
	}
	if err := o.Poses.checkCount(trajectory, entries); err != nil {
		return nil, err
	}
	if o.Poses.File.IsGiven() {
		job.Reader.WarnOfTextOrder(entries)
	}
	poses := make([]*geom.Pose, len(entries))
	for i := range poses {
		poses[i] = &trajectory.Poses[i]
	}
	return poses, nil
}

func (o *fuseOptions) pairColors(job *Job, entries []input.Entry) ([]string, error) {
	if !o.Color.IsGiven() {
		return make([]string, len(entries)), nil
	}
	colors := o.Color.Value.paths
	paired, unpaired := frames.PairColors(entries, colors)
	if job.Reader.Given.Has(o.Color.Path) { // Their names say nothing.
		if paired, unpaired = colors, -1; len(colors) != len(entries) {
			unpaired = min(len(colors), len(entries))
		}
	}
	if unpaired < 0 {
		return paired, nil
	}
	consequence := "the last is " + entries[len(entries)-1].Name
	if unpaired < len(entries) {
		consequence = entries[unpaired].Name + " is the first without one"
	}
	return nil, fmt.Errorf("%s has %s for %s, of which %s; give one for each frame, under its name or in its order",
		o.Color.Path, Counted(len(colors), "colour image"), Counted(len(entries), "frame"), consequence)
}
