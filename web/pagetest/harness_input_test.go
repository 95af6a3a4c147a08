package pagetest

import (
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// place is x and y in CSS pixels of the window.
type place [2]float64

func (p page) mouse(events ...input.DispatchMouseEventParams) {
	p.t.Helper()
	for _, event := range events {
		call(p, input.DispatchMouseEvent, event)
	}
	p.settle()
}

func (p page) drag(button input.MouseButton, from, to place) {
	p.t.Helper()
	p.mouse(
		input.DispatchMouseEventParams{Type: chromedp.MousePressed, Button: button, X: from[0], Y: from[1], ClickCount: 1},
		input.DispatchMouseEventParams{Type: chromedp.MouseMoved, Button: button, X: (from[0] + to[0]) / 2, Y: (from[1] + to[1]) / 2},
		input.DispatchMouseEventParams{Type: chromedp.MouseMoved, Button: button, X: to[0], Y: to[1]},
		input.DispatchMouseEventParams{Type: chromedp.MouseReleased, Button: button, X: to[0], Y: to[1], ClickCount: 1})
}

// scroll turns the wheel. Negative pixels zoom in.
func (p page) scroll(at place, pixels float64) {
	p.t.Helper()
	// DeltaX is ignored by the page, but a zero would be left out, and Chromium insists on both.
	p.mouse(input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: at[0], Y: at[1], DeltaX: 1, DeltaY: pixels})
}

// touch puts fingers on the first places, moves them through the others, and lifts them. A time of 0 means now.
func (p page) touch(time input.TimeSinceEpoch, steps ...[]place) {
	p.t.Helper()
	for i, fingers := range append(steps, nil) {
		event := input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchMove, TouchPoints: []*input.TouchPoint{}, Timestamp: time}
		switch i {
		case 0:
			event.Type = input.DispatchTouchEventTypeTouchStart
		case len(steps):
			event.Type = input.DispatchTouchEventTypeTouchEnd
		}
		for id, at := range fingers {
			event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: at[0], Y: at[1], ID: new(float64(id))})
		}
		call(p, input.DispatchTouchEvent, event)
	}
	p.settle()
}
