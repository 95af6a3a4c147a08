// Package scan reads the points that a sensor measured from one place, and puts them in the world.
package scan

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// Scan is voxel.Scan.
type Scan struct {
	Points      geom.Source
	Pose        geom.Pose
	Coordinates geom.Coordinates
}

// Check reports a scan without points, or with a pose that is not rigid.
func (s Scan) Check() error {
	if err := device.CheckSource(s.Points); err != nil || s.Pose == (geom.Pose{}) {
		return err
	}
	return s.Pose.Validate()
}

// Piece is some of a scan's points, with what it takes to make their beams.
type Piece struct {
	*geom.Cloud
	*Placement
	// withheld is nil if no point can be.
	withheld func(row int) bool
}

// IsWithheld reports whether a point is flagged so.
func (p *Piece) IsWithheld(row int) bool { return p.withheld != nil && p.withheld(row) }

// IsReturn reports whether a beam ended at a point. Sensors write one that did not as NaN or at their own position.
func (p *Placement) IsReturn(point geom.Vec3) bool { return point.IsFinite() && point != p.Sensor }

// EachPiece lends use the points in their order.
func (s Scan) EachPiece(ctx context.Context, use func(*Piece) error) error {
	var place *Placement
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
		if place == nil {
			if place, err = s.Place(piece); err != nil {
				return err
			}
		}
		if err := use(&Piece{piece, place, attribute.WithheldRows(piece.Attributes)}); err != nil {
			return err
		}
	}
	return nil
}
