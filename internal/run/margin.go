package run

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/op"
)

// CheckBuffer refuses a chain that cannot be done tile by tile. It returns how far the chain looks beyond a tile, and
// a warning if that is further than the buffer.
func (c Chain) CheckBuffer(buffer float64) (reach float64, warning string, err error) {
	if first := c[0]; first.InputOption == "" && len(first.Arguments) > 0 {
		return 0, "", op.Usagef("with --buffer, all inputs are tiles; move %s before the --", first.Arguments[0])
	}
	// Further is the reach of the steps so far, from the points as they are by now.
	// Mover moves the points anywhere. Gridder makes cells of them, which only their place can assign to a tile.
	further, mover, gridder := 0.0, "", ""
	var advice func(float64) string
	for i, step := range c {
		margin := step.Options.Margin()
		if math.IsInf(margin.Shift, 1) {
			mover = step.Name
		}
		if step.Options.Gives(op.Cloud) != op.Cloud {
			gridder = step.Name
		}
		switch {
		case margin.Whole != "":
			return 0, "", c.Blame(i, op.Usagef("--buffer cannot hide the seams, since %s %s", step.Name, margin.Whole))
		case mover != "" && gridder != "":
			return 0, "", c.Blame(i, op.Usagef("%s moves the points off their tiles, so --buffer cannot share out what %s gives; run them as two batches", mover, gridder))
		case margin.Reach > 0:
			reach = further + margin.Reach
		}
		if reach > buffer && warning == "" {
			warning, advice = fmt.Sprintf("%s reaches further than --buffer %g, so seams may show", step.Name, buffer), margin.Advice
		}
		further += margin.Reach + margin.Shift
	}
	switch {
	case warning == "":
	case advice != nil:
		warning += "; " + advice(buffer)
	case !math.IsInf(reach, 1):
		warning += fmt.Sprintf("; --buffer %.6g would hide them", reach)
	case mover != "":
		warning = fmt.Sprintf("%s moves the points, so the steps after it may reach further than --buffer %g, and seams may show", mover, buffer)
	}
	return reach, warning, nil
}

// CheckBuffer refuses a prepared task whose options' files, such as a shader, show that it cannot be done tile by tile.
func (t *Task) CheckBuffer(buffer float64) error {
	_, _, err := t.chain.CheckBuffer(buffer)
	return err
}
