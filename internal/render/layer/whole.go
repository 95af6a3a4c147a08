package layer

import (
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Whole is what is known of a cloud that a layer holds only a sample of, so that its legends are true of all points.
type Whole struct {
	// Bounds leaves out strays.
	Bounds geom.Box
	// Attributes are in the order of the cloud's, or nil.
	Attributes []Values
}

// Values describes the finite values of an attribute.
type Values struct {
	// Least and Greatest are NaN if there is none.
	Least, Greatest float64
	// Classes has the distinct ones, if they are few.
	Classes []float64
}

// widen adds to a sample's summary of a channel what the whole has beyond it.
func (w *Whole) widen(s *summary, c *channel) {
	if w == nil || w.Attributes == nil || c.width > 1 {
		return
	}
	all := w.Attributes[c.array-record.FirstAttribute]
	for _, value := range append([]float64{all.Least, all.Greatest}, all.Classes...) {
		if isFinite(value) {
			s.add(value, c.classLimit)
		}
	}
}

// HasRoom reports whether so many points of a cloud would stay on a device, beside the layers that there are.
func HasRoom(dev *engine.Device, schema *geom.Cloud, points int) bool {
	trial := &claim{device: opaque.Unwrap(dev)}
	defer trial.release()
	return trial.cover(points, pointBytesOf(schema), false)
}
