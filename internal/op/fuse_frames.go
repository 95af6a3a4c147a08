package op

import (
	"fmt"

	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
)

// pair gives each frame its pose and its colours, and leaves out those that have none near in time.
func (o *fuseOptions) pair(job *Job, entries []input.Entry) ([]frames.Frame, error) {
	poses, err := o.Poses.pair(job, entries)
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
	warnOfUnposed(job, unposed)
	if len(uncolored) > 0 {
		job.Warnf("left out %s with no colour image near in time, from %s on", Counted(len(uncolored), "frame"), uncolored[0])
	}
	o.leftOut = len(entries) - len(paired)
	return paired, nil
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
