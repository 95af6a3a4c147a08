package record

import "math"

// Slack returns how far a coordinate that was stored in steps of scale may lie from the float64 of the decimal that it
// stands for, near some value. Each is rounded in its own way. It is 0 for coordinates without a scale.
func Slack(value, scale float64) float64 {
	scale = math.Abs(scale)
	if !(scale > 0 && scale <= math.MaxFloat64) {
		return 0
	}
	// There are up to 2^31 steps, and their product with the scale is good to 2^-52.
	return min(scale*0x1p-20+math.Abs(value)*0x1p-51, scale/4)
}
