package output

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// errPartlyColored has Write start again, with the source blackened.
var errPartlyColored = errors.New("some points have no colour")

// Blackened returns a cloud in which the points without a colour are plain black, since no format has a mark for them
// and no integer holds a negative zero. It shares all but the colours.
func Blackened(cloud *geom.Cloud) *geom.Cloud {
	plain := *cloud
	plain.PartlyColored, plain.Colors = false, slices.Clone(cloud.Colors)
	for i, value := range plain.Colors {
		plain.Colors[i] = value + 0 // -0 + 0 is 0.
	}
	return &plain
}

// blackened is a source with each piece Blackened.
type blackened struct{ src geom.Source }

func (b blackened) Len() int { return lenOf(b.src) }

func (b blackened) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range b.src.Pieces(ctx) {
			if err == nil && piece != nil {
				piece = Blackened(piece)
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}
