package tsdf

import (
	"math"
	"math/rand/v2"
	"testing"
)

type blockSamples struct {
	distances, weights [Samples]float32
	colors             [3 * Samples]float32
}

func (s *blockSamples) update(isColored bool) update {
	u := update{distances: &s.distances, weights: &s.weights, size: 0.01, truncation: 0.03}
	if isColored {
		u.colors = &s.colors
	}
	return u
}

// randomFrame looks along z at the block at zero, and sees a part of it. Some of its pixels say nothing.
func randomFrame(random *rand.Rand) (*view, *Frame) {
	w, f := &view{Width: 1 + random.Uint32N(6), Height: 1 + random.Uint32N(6), VoxelsPerStored: 0.001, Farthest: 9000, FloatDepth: random.Uint32N(2)}, new(Frame)
	w.Rows = [3][4]float32{{4, 0, 1, -3}, {0, 4, 1, -3}, {0, 0, 1, -1}}
	for row := range w.Rows {
		for i := range w.Rows[row] {
			w.Rows[row][i] += 0.2 * float32(random.NormFloat64())
		}
	}
	for range w.Width * w.Height {
		f.Color = append(f.Color, uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()))
		if depth := max(0, random.IntN(11000)-1000); w.FloatDepth == 0 {
			f.Depth = append(f.Depth, uint16(depth))
		} else if depth%10 == 1 {
			f.FloatDepth = append(f.FloatDepth, float32(math.NaN()))
		} else {
			f.FloatDepth = append(f.FloatDepth, float32(depth))
		}
	}
	return w, f
}

func TestBothFormsOfAnUpdateGiveTheSameSamples(t *testing.T) {
	for _, isColored := range []bool{false, true} {
		random := rand.New(rand.NewPCG(1, 0))
		var got, want blockSamples
		fast, plain := got.update(isColored), want.update(isColored)
		for frame := range 300 {
			w, f := randomFrame(random)
			fast.face(Block{}, w, f)
			plain.face(Block{}, w, f)
			fast.applyFast()
			if plain.apply(); got != want {
				t.Fatalf("they differ after frame %d, with colours %t", frame, isColored)
			}
		}
		if weight := want.weights[Samples/2+Side+1]; weight < 50 || weight > 280 {
			t.Errorf("a sample was seen by %g of 300 frames", weight)
		}
	}
}
