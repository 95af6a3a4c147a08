package voxel

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/occupancy"
	"github.com/voxcast/voxcast/internal/spatial/scan"
)

// beamEnd returns where the beam to a point ends in the world, and its mark there. It is not ok without a return.
func (o *OccupancyOptions) beamEnd(place *scan.Placement, point geom.Vec3) (end geom.Vec3, mark int32, ok bool) {
	if !place.IsReturn(point) {
		return end, occupancy.Unknown, false
	}
	beam := point.Sub(place.Sensor)
	if o.MaxRange > 0 && beam.Length() > o.MaxRange {
		return place.ToWorld(place.Sensor.Add(beam.Unit().Scale(o.MaxRange))), occupancy.Unknown, true
	}
	return place.ToWorld(point), occupancy.Occupied, true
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
	for i, s := range scans {
		if err := scan.Scan(s).EachPiece(ctx, func(piece *scan.Piece) error {
			bounds = bounds.Extend(piece.Pose.Position)
			boxes := slices.Repeat([]geom.Box{bounds}, parallel.Blocks(piece.Len(), pointsPerTask))
			err := parallel.For(ctx, piece.Len(), pointsPerTask, func(block, start, stop int) {
				box := bounds
				for point := start; point < stop; point++ {
					if end, _, ok := o.beamEnd(piece.Placement, piece.Point(point)); ok && !piece.IsWithheld(point) {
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
	into              *occupancy.Map
	votes             []occupancy.Vote
	points            int
	dropped, withheld atomic.Int64
	hostMemory        int64
}

func (in *integrator) add(ctx context.Context, s Scan) error {
	if err := scan.Scan(s).EachPiece(ctx, func(piece *scan.Piece) error { return in.addPiece(ctx, piece) }); err != nil {
		return err
	}
	return in.into.EndScan(ctx)
}

func (in *integrator) addPiece(ctx context.Context, piece *scan.Piece) (err error) {
	var labels []float64
	if in.Labels {
		if labels, err = votingLabels(piece); err != nil {
			return err
		}
	}
	if kept := len(in.votes) + len(labels); kept > cap(in.votes) {
		const voteBytes = 32 // with those that sorting it takes
		need := memory.Need{Count: kept, Each: voteBytes, What: "labelled points", Remedy: memory.Say("take fewer scans, or narrow the range")}
		if err := need.Check(in.hostMemory); err != nil {
			return err
		}
	}
	votes := slices.Repeat([]occupancy.Vote{occupancy.NoVote}, len(labels))
	err = in.into.Scan(ctx, piece.Len(), func(i int) occupancy.Beam {
		if piece.IsWithheld(i) {
			in.withheld.Add(1)
			return occupancy.Beam{}
		}
		end, mark, ok := in.beamEnd(piece.Placement, piece.Point(i))
		if !ok {
			in.dropped.Add(1)
			return occupancy.Beam{}
		}
		beam := in.into.Beam(piece.Pose.Position, end, mark)
		if labels != nil && labels[i] >= 0 {
			if cell, hit := in.into.Hit(beam); hit {
				votes[i] = occupancy.NewVote(cell, int32(labels[i]))
			}
		}
		return beam
	})
	in.points += piece.Len()
	in.votes = append(in.votes, slices.DeleteFunc(votes, func(vote occupancy.Vote) bool { return vote == occupancy.NoVote })...)
	return err
}

func findLabels(attributes []geom.NamedArray) int {
	for _, name := range []string{"labels", "classification"} {
		if at := attribute.Find(attributes, name); at >= 0 {
			return at
		}
	}
	return slices.IndexFunc(attributes, func(a geom.NamedArray) bool { return attribute.RoleOf(a) == geom.ClassRole && len(a.Shape) == 1 })
}

// votingLabels returns each point's label, which is NaN if it is missing, or nil if the piece has none.
func votingLabels(piece *scan.Piece) ([]float64, error) {
	at := findLabels(piece.Attributes)
	if at < 0 {
		return nil, nil
	}
	found := piece.Attributes[at]
	labels := attribute.Values(found)
	if len(labels) != piece.Len() {
		return nil, fmt.Errorf("%q has shape %v; give one label for each point", found.Name, found.Shape)
	}
	for i, label := range labels {
		if (label > math.Floor(label) || label > occupancy.MaxLabel) && !piece.IsWithheld(i) {
			return nil, fmt.Errorf("%q holds %.10g; labels must be whole numbers up to %d", found.Name, label, occupancy.MaxLabel)
		}
	}
	return labels, nil
}
