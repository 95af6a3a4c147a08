package op

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// fusedReturns counts the points of all scans.
type fusedReturns struct {
	Points   int `json:"points"`
	Dropped  int `json:"dropped_points"`
	Withheld int `json:"withheld_points"`
	TooFar   int `json:"far_points"`
}

func (o *fuseOptions) readScans(ctx context.Context, job *Job, entries []input.Entry) error {
	first, err := o.Poses.openFirstScan(ctx, job, entries[0])
	if err != nil {
		return err
	}
	if o.Camera.IsGiven() || o.Color.IsGiven() || o.DepthScale != 0 {
		return Usagef("--camera, --color and --depth-scale are for depth images, and %s is a cloud; leave them out, or give 16-bit PNGs", first.Name())
	}
	if err := first.CheckLengths(ctx); err != nil {
		return err
	}
	o.fresh.Color, o.fresh.Georeference = first.HasColor(), first.Schema.Georeference
	if o.frames, err = o.pair(job, entries); err != nil {
		return err
	}
	for _, frame := range o.frames {
		if frame.Value == nil && frame.Name != input.Demo && !job.Reader.Given.Has(frame.Name) {
			if _, err := os.Stat(frame.Name); err != nil {
				return input.InFile(frame.Name, err)
			}
		}
	}
	return nil
}

func (o *fuseOptions) fuseScans(ctx context.Context, job *Job, volume *fusion.Volume) (*fusedReturns, error) {
	var all fusedReturns
	for i, frame := range o.frames {
		counts, err := volume.IntegrateScan(ctx, o.Poses.scan(job, frame.Entry, frame.Pose), fusion.ScanOptions{MaxRange: float64(o.DepthMax)})
		if refusal, ok := errors.AsType[*tsdf.TooLarge](err); ok { // On a drive, the scans to come see as much that is new.
			refusal.Blocks *= float64(len(o.frames)) / float64(i+1)
			err = fmt.Errorf("%w with --depth-max", refusal)
		}
		if err != nil {
			if !strings.Contains(err.Error(), frame.Name) {
				err = fmt.Errorf("%s: %w", frame.Name, err)
			}
			return nil, err
		}
		all = fusedReturns{all.Points + counts.Points, all.Dropped + counts.Dropped, all.Withheld + counts.Withheld, all.TooFar + counts.TooFar}
		progress.Report(ctx, fusingStage, int64(i+1), int64(len(o.frames)))
	}
	if all.TooFar > 0 && all.TooFar == all.Points-all.Dropped-all.Withheld {
		return nil, fmt.Errorf("no scan from %s on has a return in range; raise --depth-max, or check --frame and the poses", o.frames[0].Name)
	}
	if all.Dropped > 0 {
		job.Warnf("dropped %s at the sensor or with a coordinate that is not finite", Counted(all.Dropped, "point"))
	}
	return &all, nil
}
