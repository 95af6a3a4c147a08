package rasterize

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Selector tells the points that are of some classes and not withheld, just as Cloud does.
type Selector struct{ selection }

// NewSelector takes classes as Options does.
func NewSelector(schema *geom.Cloud, classes []uint8) (*Selector, error) {
	s, err := newSelection(schema, Options{Classes: classes})
	return &Selector{s}, err
}

// Mark sets isSelected for the rows of a cloud's arrays from start on.
func (s *Selector) Mark(isSelected []bool, arrays []geom.Array, start int) {
	t := task{isUsed: isSelected}
	t.selectRows(&s.selection, arrays, start, len(isSelected))
}

// Narrow returns the cloud without the attributes after those that the selector reads. Its caller closes it.
func (s *Selector) Narrow(c *outofcore.Cloud) *outofcore.Cloud { return s.narrow(c) }

// SelectorParams mirrors Selector in wgsl/lib/raster_selector.wgsl.
type SelectorParams struct {
	Class, Withheld fieldParams
	Classes, Flags  [12]uint32
}

// Bind adds the buffers of wgsl/lib/raster_selector.wgsl to arrays.
func (s *Selector) Bind(block *device.Cloud, arrays gpu.Arrays) SelectorParams {
	return s.bind(block, arrays)
}

func (s *selection) bind(block *device.Cloud, arrays gpu.Arrays) SelectorParams {
	params := SelectorParams{Classes: s.usedClasses.onGPU(), Flags: s.usedFlags.onGPU()}
	params.Class, arrays["classes"] = s.class.onGPU(block)
	params.Withheld, arrays["flags"] = s.withheld.onGPU(block)
	return params
}
