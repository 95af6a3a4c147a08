package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/scratch"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// product is what a source has that is the result of an operation. It does not change once its layer loads.
type product struct {
	wire.Made
	// root is the name of the first layer in its chain, without an extension.
	root string
	// value is a mesh, a grid or a raster. A cloud is in the source's file.
	value any
	// origin is that of the result itself. A raster's layer has that of its surface.
	origin   *script.Origin
	warnings []string
	// attribute is the one to colour it by, if any, and replaces the layers that it would be hidden behind.
	attribute string
	replaces  []int
}

func (p *part) rootName() string {
	if made := p.source.value.product; made != nil {
		return made.root
	}
	name := strings.TrimSuffix(p.source.value.name, filepath.Ext(p.source.value.name))
	return strings.NewReplacer("/", "_", `\`, "_").Replace(name)
}

// keptCloud is a cloud that has been written to its source's file.
type keptCloud format.Written

// keepCloud writes a result to a private folder, which goes with the source. Of all formats, only .npz loses nothing.
func (s *source) keepCloud(ctx context.Context, points geom.Source) (any, error) {
	if s.path == "" {
		folder, err := scratch.New(os.TempDir(), "result")
		if err != nil {
			return nil, errNotStored(err)
		}
		s.path, s.remove = filepath.Join(folder.Path, "result.npz"), func() { _ = folder.Remove() } // The next viewer sweeps what stays.
	}
	written, err := format.WriteCloud(ctx, s.path, points)
	if fault, isOfFile := errors.AsType[*os.PathError](err); isOfFile && strings.HasPrefix(fault.Path, filepath.Dir(s.path)) {
		err = errNotStored(err)
	}
	return keptCloud(written), err
}

func errNotStored(cause error) error {
	if fault, isOfFile := errors.AsType[*os.PathError](cause); isOfFile {
		cause = fault.Err
	}
	return fmt.Errorf("the viewer cannot store the result (%w); make room in its temporary folder, or set TMPDIR to another", cause)
}

// takeResult makes a source of what an operation has given, for the layer of that id.
func (s *source) takeResult(ctx context.Context, o *operation, outcome *run.Outcome, id int) (err error) {
	made := s.product
	made.Summary, made.value, made.warnings = o.inWords(outcome.Steps[0].Words), outcome.Value, []string{}
	for _, warning := range outcome.Warnings {
		made.warnings = append(made.warnings, o.inWords(warning))
	}
	for _, p := range o.parts {
		if p.isCloud() {
			for _, problem := range p.index().State().Problems {
				made.warnings = append(made.warnings, "the result lacks points of "+o.inWords(problem))
			}
		}
	}
	var data fetched
	open := func(context.Context, *engine.Device, func(float64)) (fetched, error) { return data, nil }
	isEmpty := false
	switch value := outcome.Value.(type) {
	case keptCloud:
		made.value, made.Formats, isEmpty = nil, o.cloudFormats(), value.Points == 0
		for _, lost := range value.Lost {
			made.warnings = append(made.warnings, "the result is without "+lost)
		}
		open = fileOpener(s.path, input.Reader{Alone: true})
	case *geom.Mesh:
		data.Mesh, made.Formats, isEmpty = value, []string{"ply", "obj", "stl", "glb", "npz"}, value.Len() == 0
		data.units = unitsOf(ctx, value)
	case *geom.Voxels:
		data.Voxels, made.Formats, isEmpty = value, []string{"npz", "ply", "binvox"}, value.Len() == 0
		data.units = unitsOf(ctx, value)
	case *geom.Raster:
		made.Formats, made.attribute = []string{"tif", "npz", "png"}, rasterValue
		if data, err = pictureOf(ctx, value, o.parts[0].info().Bounds); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s has given nothing that can be shown as a layer; run it as a command", made.Operation)
	}
	if isEmpty {
		return fmt.Errorf("%s, so there is nothing to show; change the options", made.Summary)
	}
	s.open = func(ctx context.Context, dev *engine.Device, progress func(float64)) (fetched, error) {
		opened, err := open(ctx, dev, progress)
		opened.notes = slices.Concat(made.warnings, opened.notes)
		return opened, err
	}
	if setter, ok := o.Step.Options.(op.Setter); ok {
		made.attribute = setter.Sets()
	}
	made.File, made.replaces = made.root+"-"+made.Operation, o.replaced()
	o.record(s, fmt.Sprintf("%s-%d", made.File, id))
	return nil
}

// cloudFormats has LAZ first for points on a map.
func (o *operation) cloudFormats() []string {
	formats := []string{"ply", "laz", "las", "pcd", "csv", "npz"}
	if first := o.parts[0]; first.facts.units.Horizontal.Name != "" || slices.Contains(first.info().Attributes, "return_number") {
		formats[0], formats[1] = formats[1], formats[0]
	}
	return formats
}

// replaced are the operation's layers, but for one that the others are only brought to.
func (o *operation) replaced() []int {
	layers := slices.Clone(o.layers)
	for _, flag := range o.Flags {
		if flag.Layer != 0 && flag.Name != o.Step.LastArgument {
			layers = append(layers, flag.Layer)
		}
	}
	return layers
}

// settle colours a new part by what the operation has added, or else as its input is, and hides what it replaces.
func (made *product) settle(m *model, p *part) {
	if at := indexOf(m.parts, made.replaces[0]); at >= 0 {
		from := m.parts[at]
		if p.up = from.up; p.isCloud() && slices.Contains(p.colorings(), from.color) {
			p.color, p.colorRange = from.color, from.colorRange
		}
	}
	if coloring := p.data.value.ColoringBy(made.attribute); coloring != "" {
		p.color, p.colorRange, p.legendGroup = coloring, [2]float64{}, p.id
	}
	m.cover(made.replaces)
}

func (m *model) cover(layers []int) {
	for _, id := range layers {
		_ = m.setVisible(id, false) // It may have been removed.
	}
}

func (p *part) covers(id int) bool {
	made := p.source.value.product
	return made != nil && !p.hidden && slices.Contains(made.replaces, id)
}

// uncover shows and returns the layers for which only this one stands.
func (m *model) uncover(result part) (layers []int) {
	for at, p := range m.parts {
		if p.hidden && result.covers(p.id) && !slices.ContainsFunc(m.parts, func(other part) bool { return other.id != result.id && other.covers(p.id) }) {
			m.parts[at].hidden, layers = false, append(layers, p.id)
		}
	}
	return layers
}
