package ground

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// bandRows is how many rows a core takes at a time.
const bandRows = 16

// solver does a window on cpu. Its steps do nothing once the context has ended.
type solver struct {
	*window
	ctx context.Context
	// strides are the sectors as differences of index.
	strides [8][sectorCells]int
}

func newSolver(ctx context.Context, w *window) *solver {
	s := &solver{window: w, ctx: ctx}
	for k, sector := range sectors {
		for i, p := range sector {
			s.strides[k][i] = p.Y*w.columns + p.X
		}
	}
	return s
}

func (w *window) planesCPU(ctx context.Context, _ *device.Device) ([]plane, error) {
	s := newSolver(ctx, w)
	clean := s.withoutLow(s.withoutLow(w.spots, w.noise), w.noise) // Shallow noise has the support of deeper noise at first.
	seeds := s.withoutLow(s.seeds(clean), w.pits)
	s.dropRoofsAndClumps(clean, seeds)
	return s.planes(s.grow(clean, seeds)), ctx.Err()
}

func (s *solver) newSpots() []spot { return memory.Large[spot](len(s.spots)) }

// eachBand gives the first and the end cell of some rows.
func (s *solver) eachBand(work func(start, end int)) {
	s.each(len(s.spots), bandRows*s.columns, work)
}

func (s *solver) each(n, size int, work func(start, end int)) {
	_ = parallel.For(s.ctx, n, size, func(_, start, end int) { work(start, end) }) // planesCPU reports the context's end.
}

// planes gives the ground's cells their own, and any other cell with points the mean of the nearest of those around it.
func (s *solver) planes(g *growth) []plane {
	planes := memory.Large[plane](len(s.spots))
	s.eachBand(func(start, end int) {
		for cell := start; cell < end; cell++ {
			if own := g.clean[cell]; g.isGround(cell) {
				slope := g.fitGround(cell)
				planes[cell] = newPlane(heightOf(own)-slope.fromCentre(eastOf(own), northOf(own)), slope)
			}
		}
	})
	s.eachBand(func(start, end int) {
		for cell := start; cell < end; cell++ {
			if s.spots[cell] != noSpot && !g.isGround(cell) {
				planes[cell] = s.meanPlane(g, planes, cell)
			}
		}
	})
	return planes
}

func (s *solver) meanPlane(g *growth, planes []plane, cell int) plane {
	var weights, heights, east, north int
	for k := range s.strides {
		for i, stride := range &s.strides[k] {
			if g.isGround(cell + stride) {
				height, slope := splitPlane(planes[cell+stride])
				weight := sectorWeights[k&1][i]
				weights, heights, east, north = weights+weight, heights+weight*height, east+weight*int(slope.east), north+weight*int(slope.north)
				break
			}
		}
	}
	if weights == 0 {
		return noPlane
	}
	return newPlane(heights/weights, gradient{int16(east / weights), int16(north / weights)})
}

// sectorWeights fall with the distance, and are small enough for sums of heights to have 32 bits.
var sectorWeights = func() (weights [2][sectorCells]int) {
	for k := range weights {
		for i, p := range sectors[k] {
			weights[k][i] = 240 / length(8*p.X, 8*p.Y)
		}
	}
	return weights
}()
