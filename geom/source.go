package geom

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
)

var errNilSource = errors.New("the source of points is nil")

// Source delivers a cloud in pieces, so that it need not fit in memory at once. A *Cloud is one, and so is a file
// from package format. The interface will never gain a method, but a source may have either of these, to save work:
//
//	Len() int                            // the exact number of points, finite or not; negative if it is unknown
//	Bounds(context.Context) (Box, error) // the box around the finite points
//
// Bounds is trusted to place a grid, so it must be the points' true box, and never one that a header claims.
type Source interface {
	// Pieces yields the points in order, from the start each time that it is called, and ends at the first error.
	// It yields at least one piece, which may be empty. All pieces have the same types and attributes, and each is
	// valid only until the next. The first carries what belongs to the whole cloud, such as RowSplits and Georeference.
	Pieces(ctx context.Context) iter.Seq2[*Cloud, error]
}

// Pieces makes a Cloud a Source of one piece.
func (c *Cloud) Pieces(context.Context) iter.Seq2[*Cloud, error] {
	return func(yield func(*Cloud, error) bool) { yield(c, nil) }
}

// Collect returns all of src as one cloud. A *Cloud is returned as it is.
// If src has a method Len() int that counts its points, the cloud is allocated once.
func Collect(ctx context.Context, src Source) (*Cloud, error) {
	if src == nil {
		return nil, errNilSource
	}
	if cloud, ok := src.(*Cloud); ok {
		return cloud, cloud.Validate()
	}
	var whole *Cloud
	for piece, err := range src.Pieces(ctx) {
		if err == nil {
			err = piece.Validate()
		}
		if err != nil {
			return nil, err
		}
		if whole == nil {
			rows := piece.Len()
			if counted, ok := src.(interface{ Len() int }); ok {
				rows = max(rows, counted.Len())
			}
			whole = piece.emptyLike(rows)
		}
		if err := whole.appendPiece(piece); err != nil {
			return nil, err
		}
	}
	if whole == nil {
		return NewCloud[float32](nil), nil
	}
	return whole, whole.Validate()
}

// emptyLike returns a cloud of c's types and attributes, with no points but room for rows of them.
func (c *Cloud) emptyLike(rows int) *Cloud {
	empty := new(*c)
	empty.Points, empty.Colors, empty.Attributes, empty.RowSplits = c.Points.emptyLike(rows), nil, nil, slices.Clone(c.RowSplits)
	if c.HasColor() {
		empty.Colors = make([]float32, 0, 3*rows)
	}
	for _, attribute := range c.Attributes {
		attribute.Array = attribute.emptyLike(rows)
		empty.Attributes = append(empty.Attributes, attribute)
	}
	return empty
}

func (c *Cloud) appendPiece(piece *Cloud) (err error) {
	if c.Points, err = c.Points.appendRows(piece.Points); err != nil {
		return fmt.Errorf("points: %w", err)
	}
	c.Colors = append(c.Colors, piece.Colors...)
	if len(piece.Attributes) != len(c.Attributes) {
		return errors.New("the pieces of a cloud differ in their attributes")
	}
	for i, attribute := range piece.Attributes {
		if c.Attributes[i].Array, err = c.Attributes[i].appendRows(attribute.Array); err != nil {
			return fmt.Errorf("attribute %q: %w", attribute.Name, err)
		}
	}
	return nil
}
