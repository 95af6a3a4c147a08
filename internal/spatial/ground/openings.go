package ground

import "image"

// shifts returns the passes of an erosion. Each takes the least of a cell and the two that lie a shift before and after it.
func (o opening) shifts() (shifts []image.Point) {
	for i, direction := range directions[:4] {
		radius := [2]int{o.straight, o.diagonal}[i&1]
		for done := 0; done < radius; {
			step := min(radius-done, 2*done+1)
			shifts, done = append(shifts, direction.Mul(step)), done+step
		}
	}
	return shifts
}

// after returns the erosion that turns that of a smaller opening into o's own, if there is one.
func (o opening) after(smaller opening) (rest opening, ok bool) {
	rest = opening{straight: o.straight - smaller.straight, diagonal: o.diagonal - smaller.diagonal}
	return rest, rest.straight >= 0 && rest.diagonal >= 0
}
