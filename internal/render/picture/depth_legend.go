package picture

import "fmt"

// DepthColors returns the ramp of the mode Depth as #rrggbb, from near to far.
func DepthColors() []string {
	colors := make([]string, len(depthRamp))
	for i, c := range depthRamp {
		colors[i] = fmt.Sprintf("#%02x%02x%02x", int(255*c[0]+0.5), int(255*c[1]+0.5), int(255*c[2]+0.5))
	}
	return colors
}
