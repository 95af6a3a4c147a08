package layer

import "github.com/voxcast/voxcast/internal/compute/device"

// Ramp colours values that are no layer's own, as an attribute's are.
type Ramp struct {
	// Legend is nil if no value was finite.
	Legend *Legend
	scheme scheme
}

// FitRamp spreads a ramp over the bulk of a sample.
func FitRamp(title string, sample []float32) *Ramp {
	whole, r := noSpan, new(Ramp)
	for _, value := range sample {
		if value := float64(value); isFinite(value) {
			whole = whole.union(span{value, value})
		}
	}
	r.Legend = r.scheme.fitRamp(meanValue, title, valueRamp, bulkOf(len(sample), numbers(sample, 1, 0)), whole)
	return r
}

// Within returns the ramp between two other values.
func (r Ramp) Within(ends [2]float64) *Ramp {
	if r.scheme.span = (span{ends[0], ends[1]}); r.Legend != nil {
		r.Legend = new(*r.Legend)
		r.Legend.Min, r.Legend.Max = ends[0], ends[1]
	}
	return &r
}

// AddTo gives a pick the colour of a value, and the value itself if it is finite.
func (r *Ramp) AddTo(pick *Pick, value float32) {
	if pick.Color = [3]uint8(r.Colors([]float32{value})); r.Legend != nil && isFinite(float64(value)) {
		pick.Attributes = append(pick.Attributes, Value{Name: r.Legend.Title, Value: float64(value)})
	}
}

// Colors returns red, green, blue and 255 for each value. One that is not finite is grey.
func (r *Ramp) Colors(values []float32) []uint8 {
	colors := make([]rgba, len(values))
	for i, value := range values {
		colors[i] = r.scheme.color(r.scheme.shadeOf(float64(value)))
	}
	return device.Reinterpret[uint8](colors)
}
