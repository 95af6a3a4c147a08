package op

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// fit refuses all that a step is about to allocate on the host, with a remedy in the words of its flags.
func (j *Job) fit(need memory.Need) error { return need.Check(opaque.Unwrap(j.Device).HostMemory) }

// room returns how many bytes of the host the step may yet take.
func (j *Job) room() int64 { return memory.Room(opaque.Unwrap(j.Device).HostMemory, math.MaxInt64) }

// smallerImage is the remedy for a picture of too many pixels. It keeps the shape.
func (c cameraOptions) smallerImage(width, height int) func(most int) string {
	return func(most int) string {
		scale := math.Sqrt(float64(most) / float64(width*height))
		size := fmt.Sprintf("%dx%d", max(1, int(scale*float64(width))), max(1, int(scale*float64(height))))
		switch {
		case c.File.IsGiven():
			return "scale the camera's image to " + size
		case c.PixelSize != 0:
			return "use --image " + size + ", without --pixel-size for the whole scene"
		}
		return "use --image " + size
	}
}
