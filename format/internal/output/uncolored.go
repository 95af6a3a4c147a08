package output

import (
	"context"
	"errors"
	"iter"

	"github.com/voxcast/voxcast/geom"
)

// errPartlyColored has Write start again, with the source blackened.
var errPartlyColored = errors.New("some points have no colour")

// blackened is a PartlyColored source in which the points without a colour are plain black, since no format has
// a mark for them and no integer holds a negative zero.
type blackened struct{ src geom.Source }

func (b blackened) Len() int { return lenOf(b.src) }

func (b blackened) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		colors := []float32{}
		for piece, err := range b.src.Pieces(ctx) {
			if err == nil && piece != nil {
				piece = new(*piece)
				if piece.PartlyColored = false; piece.Colors != nil {
					colors = colors[:0]
					for _, value := range piece.Colors {
						colors = append(colors, value+0) // -0 + 0 is 0.
					}
					piece.Colors = colors
				}
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}
