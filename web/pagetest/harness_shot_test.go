package pagetest

import "image"

// shot is a picture of a window.
type shot struct{ image.Image }

// share returns how much of the picture passes test.
func (s shot) share(test func(x, y int) bool) float64 {
	size, count := s.Bounds().Size(), 0.0
	for y := range size.Y {
		for x := range size.X {
			if test(x, y) {
				count++
			}
		}
	}
	return count / float64(size.X*size.Y)
}

func (s shot) rgb(x, y int) [3]int {
	r, g, b, _ := s.At(x, y).RGBA()
	return [3]int{int(r >> 8), int(g >> 8), int(b >> 8)}
}

func unlike(a, b [3]int, tolerance int) bool {
	return max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]) > tolerance
}

// differs returns the share of s that is unlike other, by more than tolerance in some channel.
func (s shot) differs(other shot, tolerance int) float64 {
	return s.share(func(x, y int) bool { return unlike(s.rgb(x, y), other.rgb(x, y), tolerance) })
}
