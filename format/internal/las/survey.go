package las

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// negligibleSteps is the share of its source's scale by which a coordinate may move without a word.
const negligibleSteps = 0.01

var (
	shallowColors = output.ColorSlot(record.Uint16, math.MaxUint8)
	deepColors    = output.ColorSlot(record.Uint16, math.MaxUint16)
)

// survey is what the values say about how to store them.
type survey struct {
	output.Input
	reference geom.Georeference
	trials    output.Trials
	box       geom.Box
	notFinite int
	lattices  [3]lattice
	// rounding is the most that the lattices move a coordinate, beyond its last bits.
	rounding float64
}

func newSurvey(in output.Input, isCOPC bool) (*survey, error) {
	s := &survey{Input: in, box: geom.EmptyBox()}
	if in.Schema.Georeference != nil {
		s.reference = *in.Schema.Georeference
	}
	addFieldTrials(&s.trials, in.Schema, isCOPC)
	for i := range in.Schema.Attributes {
		if packed, ok := packedSlot(in.Schema, i); ok {
			s.trials.Add(packed)
		}
	}
	if in.Schema.HasColor() {
		s.trials.Add(shallowColors)
		s.trials.Add(deepColors)
	}
	if err := in.Values(func(piece *geom.Cloud) {
		s.trials.Look(piece)
		box, finite := piece.Bounds()
		s.box, s.notFinite = s.box.Union(box), s.notFinite+piece.Len()-finite
	}); err != nil {
		return nil, err
	}
	if in.Complete {
		return s, s.searchLattices()
	}
	return s, s.guessLattices()
}

func (s *survey) sourceLattice(axis int) lattice {
	return lattice{s.reference.Scale[axis], s.reference.Offset[axis]}
}

// guessLattices takes those that a search tries first.
func (s *survey) guessLattices() error {
	if s.notFinite > 0 {
		return record.ErrMisfit
	}
	for axis := range s.lattices {
		if s.lattices[axis] = s.sourceLattice(axis); s.lattices[axis].scale != 0 {
			continue
		}
		if s.lattices[axis] = centimetres; s.box.Min[axis] > s.box.Max[axis] { // A cloud without points gets another.
			return record.ErrMisfit
		}
	}
	return nil
}

func (s *survey) searchLattices() error {
	noise := 0x1p-51
	if _, single := s.Schema.Points.Data.([]float32); single {
		noise = 0x1p-25
	}
	searches := make([]*search, len(s.lattices))
	for axis := range searches {
		searches[axis] = newSearch(s.box.Min[axis], s.box.Max[axis], s.sourceLattice(axis), s.reference.Computed, noise, s.stepOfMeans(axis))
	}
	if slices.ContainsFunc(searches, func(s *search) bool { return s.chosen == nil }) {
		var values [3][]float64
		if err := s.Values(func(piece *geom.Cloud) {
			parallel.Do(len(searches), func(axis int) {
				if searches[axis].chosen == nil {
					values[axis] = appendFinite(values[axis][:0], piece, axis)
					searches[axis].look(values[axis])
				}
			})
		}); err != nil {
			return err
		}
	}
	for axis, search := range searches {
		best, rounding, err := search.best()
		if err != nil {
			return fmt.Errorf("%c %w", "xyz"[axis], err)
		}
		s.lattices[axis], s.rounding = best, max(s.rounding, rounding)
	}
	return nil
}

// stepOfMeans returns a power of ten to which thinned points may be rounded, or 0 for other points.
// Only z goes by the height, since its unit may be another.
func (s *survey) stepOfMeans(axis int) float64 {
	extent := s.box.Size()
	size := max(extent[0], extent[1], extent[axis])
	if !s.Schema.Averaged || !(size > 0) {
		return 0
	}
	return min(coarsestRounding, math.Pow10(int(math.Floor(math.Log10(size*meanShare)))))
}

// appendFinite appends one coordinate of each finite point.
func appendFinite(values []float64, piece *geom.Cloud, axis int) []float64 {
	if singles, ok := piece.Points.Data.([]float32); ok {
		return appendFiniteOf(values, singles, axis)
	}
	return appendFiniteOf(values, piece.Points.Data.([]float64), axis)
}

func appendFiniteOf[T float32 | float64](values []float64, xyz []T, axis int) []float64 {
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		if xyz[0]*0+xyz[1]*0+xyz[2]*0 == 0 { // Zero times an infinity is NaN.
			values = append(values, float64(xyz[axis]))
		}
	}
	return values
}

// sourceStep is 0 unless the points once lay in a LAS file. Means of such points have digits that were never
// measured, and rounding those away loses nothing.
func (s *survey) sourceStep() float64 { return slices.Min(s.reference.Scale[:]) }

// addSlots gives a layout the coordinates and colours of a plan.
func (s *survey) addSlots(layout *record.Layout, p plan) {
	for axis, column := range p.xyz {
		column.Scale, column.Bias = s.lattices[axis].scale, s.lattices[axis].offset
		rounds := s.Complete || (s.reference.Computed && s.reference.Scale[axis] != 0)
		layout.Add(record.Slot{Array: record.Points, Component: axis, Count: 1, Column: column, Rounds: rounds})
	}
	if p.colors == nil {
		return
	}
	// A source's 8-bit colours stay as they were stored, unless they have since become finer.
	colors := shallowColors
	if colors.Rounds = s.Schema.Averaged; !s.reference.EightBitColor || (!colors.Rounds && !s.trials.Holds(colors)) {
		colors = deepColors
		colors.Rounds = s.roundsColors() || !s.trials.Holds(colors)
	}
	colors.Offset = p.colors[0].Offset
	layout.Add(colors)
}

// roundsColors reports whether the colours have no true digits beyond 16 bits.
func (s *survey) roundsColors() bool {
	return s.sourceStep() != 0 || (s.Schema.Averaged && s.Schema.ColorBits != 0)
}

// lost names what is lost of the points and their colours.
func (s *survey) lost() (lost []string) {
	if s.notFinite > 0 {
		lost = append(lost, fmt.Sprintf("the points that are not finite (%d)", s.notFinite))
	}
	if s.Schema.HasColor() && !s.roundsColors() && !s.trials.Holds(deepColors) {
		lost = append(lost, "colours finer than 16 bits")
	}
	if s.rounding > max(0, s.sourceStep()*negligibleSteps) {
		lost = append(lost, output.LostDigits(s.rounding))
	}
	return lost
}
