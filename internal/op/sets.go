package op

import (
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/spatial/cluster"
	"github.com/voxcast/voxcast/internal/spatial/distance"
	"github.com/voxcast/voxcast/internal/spatial/height"
	"github.com/voxcast/voxcast/internal/trace/visibility"
)

// A Setter gives its cloud an attribute, or new values in one. A viewer colours the result by that.
type Setter interface {
	// Sets is empty if these options set none.
	Sets() string
}

func (*groundOptions) Sets() string     { return attribute.Classification }
func (*heightOptions) Sets() string     { return height.Name }
func (*clusterOptions) Sets() string    { return cluster.Name }
func (*distanceOptions) Sets() string   { return distance.Name }
func (*visibilityOptions) Sets() string { return visibility.Attribute }
func (o *computeOptions) Sets() string  { return o.Name }

func (o *normalsOptions) Sets() string {
	if o.Curvature {
		return "curvature"
	}
	return "normals"
}

func (o *denoiseOptions) Sets() string {
	if o.Mark {
		return attribute.Classification
	}
	return ""
}
