package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/spatial/custom"
	"github.com/voxcast/voxcast/internal/viewer/opform"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// shaderColor is the colouring that a layer shows as its own while WGSL colours it.
const shaderColor = "wgsl:"

// rampSample is the most points that a function's range of colours is fitted to.
const rampSample = 1 << 16

// shading is a function that colours a layer's real points. It is worked out for each node as that is sent, so a new one
// costs the same on a survey of any size. It never changes.
type shading struct {
	source  string
	program *shader.Program
	device  *wgslDevice
	// fitted suits the values. Ramp is that, or has the colorRange that the presenter has set.
	fitted, ramp *layer.Ramp
	colorRange   *[2]float64
}

// shade answers a mistake in the WGSL with its place, and leaves the layer as it was.
func (s *session) shade(ctx context.Context, r wire.Request) (reply, error) {
	var next *shading
	var err error
	if r.Shader != "" {
		next, err = s.scene.newShading(ctx, r.Layer, r.Shader)
	}
	shaded := &wire.Shaded{Envelope: wire.Envelope{Type: "shaded"}}
	if fault, isFault := errors.AsType[*shader.Error](err); isFault {
		shaded.Fault, err = &wire.Fault{Line: fault.Line, Column: fault.Column, Message: fault.Message}, nil
	} else if err == nil {
		err = s.scene.change(s.scene.life, func(m *model) error {
			if r.Layer == allLayers {
				return errNoLayer(r.Layer)
			}
			return m.edit(r.Layer, func(p *part) { p.shading = next })
		})
	}
	return reply{header: shaded}, err
}

func (s *scene) newShading(ctx context.Context, id int, source string) (*shading, error) {
	program, err := opform.Program(source)
	if err == nil {
		err = custom.CheckFunction(program)
	}
	if err != nil {
		return nil, err
	}
	if custom.NeedsAll(program, nil) {
		return nil, program.Errorf(program.Entry, "this reads whole columns or other points than point i, which takes the whole cloud; keep it as a layer to run it")
	}
	next := &shading{source: source, program: program, device: &s.wgsl}
	return next, s.withModel(func(m *model) error {
		at := indexOf(m.parts, id)
		if at < 0 {
			return errNoLayer(id)
		}
		p := &m.parts[at]
		if p.index() == nil {
			return fmt.Errorf("%s is not a cloud, and a function colours only points; convert or downsample it first", p.label)
		}
		tree := p.index().Tree()
		sample, _, err := tree.Coarse(ctx, rampSample)
		if err != nil {
			return err
		}
		values, err := next.valuesOf(ctx, m, tree, sample)
		next.fitted = layer.FitRamp("Your function", values)
		next.ramp = next.fitted
		return err
	})
}

// valuesOf takes some of a tree's points.
func (s *shading) valuesOf(ctx context.Context, m *model, tree *pointindex.Tree, points *geom.Cloud) (values []float32, err error) {
	corner := tree.Extent.Min
	if tree.Summary != nil {
		corner = tree.Summary.Bounds.Min
	}
	err = s.device.with(ctx, m.device.value, func(dev *engine.Device) error {
		kernel, err := custom.Compile(ctx, opaque.Unwrap(dev), s.program)
		if err == nil {
			values, err = kernel.ValuesOf(ctx, points, corner)
		}
		return err
	})
	return values, err
}

// within returns the shading with another range of colours, or with the one that suits for zeros.
func (s shading) within(colorRange [2]float64) *shading {
	if s.ramp, s.colorRange = s.fitted, nil; colorRange != [2]float64{} {
		s.ramp, s.colorRange = s.fitted.Within(colorRange), &colorRange
	}
	return &s
}

// suits reports whether a layer's new data has all that the function reads.
func (s *shading) suits(data layerData) bool {
	if s == nil || data.index() == nil {
		return false
	}
	_, err := custom.Schema(s.program, data.index().Tree().Schema, "value")
	return err == nil
}

// describe puts the function in the place of a layer's colouring.
func (s *shading) describe(l *wire.Layer) {
	if s == nil {
		return
	}
	if l.Shader, l.Color, l.Colorings, l.Range = s.source, shaderColor, append(l.Colorings, shaderColor), s.colorRange; l.Visible {
		l.Legend = s.ramp.Legend
	}
}

// pointColors takes some of the real points of a layer that is shown.
func (m *model) pointColors(ctx context.Context, at int, tree *pointindex.Tree, points *geom.Cloud) ([]uint8, error) {
	s := m.shown[at].shading
	if s == nil {
		return m.built.PointColors(ctx, at, points)
	}
	values, err := s.valuesOf(ctx, m, tree, points)
	return s.ramp.Colors(values), err
}

// describePoint takes one real point of a layer that is shown.
func (m *model) describePoint(ctx context.Context, at int, tree *pointindex.Tree, point *geom.Cloud) (*layer.Pick, error) {
	pick, err := m.built.PickPoint(ctx, at, point)
	s := m.shown[at].shading
	if s == nil || err != nil {
		return pick, err
	}
	values, err := s.valuesOf(ctx, m, tree, point)
	if err == nil {
		s.ramp.AddTo(pick, values[0])
	}
	return pick, err
}
