package voxel

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/occupancy"
)

func (s Scan) eachPiece(ctx context.Context, use func(*geom.Cloud) error) error {
	for piece, err := range s.Points.Pieces(ctx) {
		if err == nil {
			err = piece.Validate()
		}
		if err != nil {
			return err
		}
		if piece.Dims() != 3 {
			return fmt.Errorf("the points have shape %v; it must be [N,3]", piece.Points.Shape)
		}
		if err := use(piece); err != nil {
			return err
		}
	}
	return nil
}

// beamEnd returns where the beam to a point ends in the world, and its mark there. Sensors write a beam without a
// return as zeros or NaN, which is not ok.
func (o *OccupancyOptions) beamEnd(pose *geom.Pose, point geom.Vec3) (end geom.Vec3, mark int32, ok bool) {
	if !point.IsFinite() || point == (geom.Vec3{}) {
		return end, occupancy.Unknown, false
	}
	if o.MaxRange > 0 && point.Length() > o.MaxRange {
		return pose.Apply(point.Unit().Scale(o.MaxRange)), occupancy.Unknown, true
	}
	return pose.Apply(point), occupancy.Occupied, true
}

func (o *OccupancyOptions) volume(ctx context.Context, dev *device.Device, scans []Scan) (occupancy.Volume, error) {
	if o.Range != nil {
		return occupancy.Over(dev, *o.Range, o.Size)
	}
	if len(scans) == 0 {
		return occupancy.Around(dev, geom.Box{}, o.Size)
	}
	const pointsPerTask = 1 << 12
	bounds := geom.EmptyBox()
	for i, scan := range scans {
		bounds = bounds.Extend(scan.Pose.Position)
		if err := scan.eachPiece(ctx, func(piece *geom.Cloud) error {
			boxes := slices.Repeat([]geom.Box{bounds}, parallel.Blocks(piece.Len(), pointsPerTask))
			err := parallel.For(ctx, piece.Len(), pointsPerTask, func(block, start, stop int) {
				box := bounds
				for point := start; point < stop; point++ {
					if end, _, ok := o.beamEnd(&scan.Pose, piece.Point(point)); ok {
						box = box.Extend(end)
					}
				}
				boxes[block] = box
			})
			for _, box := range boxes {
				bounds = bounds.Union(box)
			}
			return err
		}); err != nil {
			return occupancy.Volume{}, fmt.Errorf("scan %d: %w", i+1, err)
		}
	}
	return occupancy.Around(dev, bounds, o.Size)
}

// integrator feeds scans to a map, and collects their points' votes.
type integrator struct {
	OccupancyOptions
	into    *occupancy.Map
	votes   []occupancy.Vote
	points  int
	dropped atomic.Int64
}

func (in *integrator) add(ctx context.Context, scan Scan) error {
	if err := scan.eachPiece(ctx, func(piece *geom.Cloud) error { return in.addPiece(ctx, &scan.Pose, piece) }); err != nil {
		return err
	}
	return in.into.EndScan(ctx)
}

func (in *integrator) addPiece(ctx context.Context, pose *geom.Pose, piece *geom.Cloud) (err error) {
	var labels []int32
	if in.Labels {
		if labels, err = votingLabels(ctx, piece); err != nil {
			return err
		}
	}
	votes := slices.Repeat([]occupancy.Vote{occupancy.NoVote}, len(labels))
	err = in.into.Scan(ctx, piece.Len(), func(i int) occupancy.Beam {
		end, mark, ok := in.beamEnd(pose, piece.Point(i))
		if !ok {
			in.dropped.Add(1)
			return occupancy.Beam{}
		}
		beam := in.into.Beam(pose.Position, end, mark)
		if labels != nil && labels[i] >= 0 {
			if cell, hit := in.into.Hit(beam); hit {
				votes[i] = occupancy.NewVote(cell, labels[i])
			}
		}
		return beam
	})
	in.points += piece.Len()
	in.votes = append(in.votes, slices.DeleteFunc(votes, func(vote occupancy.Vote) bool { return vote == occupancy.NoVote })...)
	return err
}

// votingLabels returns each point's label, or nil if the cloud has none.
func votingLabels(ctx context.Context, cloud *geom.Cloud) ([]int32, error) {
	for _, name := range []string{"labels", "label", "classification"} {
		attribute, found := cloud.Attribute(name)
		if !found {
			continue
		}
		values := reflect.ValueOf(attribute.Data)
		if values.Len() != cloud.Len() {
			return nil, fmt.Errorf("%q has shape %v; give one label for each point", name, attribute.Shape)
		}
		labels := make([]int32, values.Len())
		for i := range labels {
			if i%(1<<16) == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			var label float64
			switch value := values.Index(i); {
			case value.CanInt():
				label = float64(value.Int())
			case value.CanUint():
				label = float64(value.Uint())
			case value.CanFloat():
				label = value.Float()
			case value.Bool():
				label = 1
			}
			if label != math.Trunc(label) || label > occupancy.MaxLabel {
				return nil, fmt.Errorf("%q holds %.10g; labels must be whole numbers up to %d", name, label, occupancy.MaxLabel)
			}
			labels[i] = int32(max(label, -1))
		}
		return labels, nil
	}
	return nil, nil
}
