package distance

import "math"

// Summary describes the finite ones among some distances. They are added in order, so no cut changes a bit of it.
type Summary struct {
	Count, Negative int
	Least, Greatest float32

	sum, squares float64
}

// Add takes the next distances.
func (s *Summary) Add(distances []float32) {
	t := *s
	if t.Count == 0 {
		t.Least, t.Greatest = math.MaxFloat32, -math.MaxFloat32
	}
	for _, distance := range distances {
		wide := float64(distance)
		if !(math.Abs(wide) <= math.MaxFloat32) {
			continue
		}
		if distance < 0 {
			t.Negative++
		}
		if distance < t.Least {
			t.Least = distance
		}
		if distance > t.Greatest {
			t.Greatest = distance
		}
		t.Count, t.sum, t.squares = t.Count+1, t.sum+wide, t.squares+wide*wide // The product is exact, fused or not.
	}
	*s = t
}

// Moments returns the mean, the root of the mean square, and the largest magnitude. They are NaN without any distance.
func (s Summary) Moments() (mean, rms, largest float64) {
	if s.Count == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	return s.sum / float64(s.Count), math.Sqrt(s.squares / float64(s.Count)), float64(max(s.Greatest, -s.Least))
}
