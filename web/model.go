package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const autoColor = "auto"

type sharedDevice = counted[*engine.Device]

// part is a layer that is ready.
type part struct {
	id      int
	visible bool
	data    *counted[*layer.Layer]
	// data holds its device and its source.
	device *sharedDevice
	source *counted[*source]
}

func indexOf(parts []part, id int) int {
	return slices.IndexFunc(parts, func(p part) bool { return p.id == id })
}

func layersOf(parts []part) []*layer.Layer {
	layers := make([]*layer.Layer, len(parts))
	for i, p := range parts {
		layers[i] = p.data.value
	}
	return layers
}

// recipe is all that the presenter has chosen of a model. It holds its device and its parts' data.
type recipe struct {
	device *sharedDevice
	// plan is used only by the holder of the scene's building.
	plan  *failover.Plan
	parts []part
	// A chosenSize or an up of zero is left to the data.
	chosenSize float64
	color      string
	up         geom.Vec3
}

// model is a recipe and what was built from it. It does not change once it is shown.
type model struct {
	recipe
	// serial counts the models so far. header has the keys of the scene that follow from the model; in a draft,
	// from the one before it.
	serial int
	header wire.Scene
	// shown are the visible parts, in the order of built's layers. Built is nil if there are none.
	shown   []part
	built   *layer.Model
	preview []wire.Parts
	meshes  map[int]func() drawnMesh
	// warning, if any, is for the presenter when the model shows.
	warning string
}

func emptyModel(dev *engine.Device, options Options) *model {
	m := &model{recipe: recipe{device: newCounted(dev, func() {}), plan: failover.For(dev), color: autoColor}}
	m.header.Timings.Stages = []wire.Stage{}
	m.chooseSize(m, options.Size)
	m.describe()
	return m
}

// draft returns a copy to edit and build.
func (m *model) draft() *model {
	next := &model{recipe: m.recipe, serial: m.serial + 1, header: m.header}
	next.parts = slices.Clone(m.parts)
	next.device.hold()
	for _, p := range next.parts {
		p.data.hold()
	}
	return next
}

func (m *model) share() *counted[*model] {
	return newCounted(m, func() {
		if m.built != nil {
			_ = m.built.Close() // It fails only on a device that is gone, and its memory with it.
		}
		for _, p := range m.parts {
			p.data.release()
		}
		m.device.release()
	})
}

// build completes a draft of old. A startSize other than 0 takes the place of the size that suits the data.
func (m *model) build(ctx context.Context, old *model, startSize float64, previewVoxels int) error {
	if err := m.gatherOnDevice(ctx); err != nil {
		return err
	}
	m.shown = slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return !p.visible })
	m.chooseSize(old, startSize)
	if !slices.Contains(layer.Colorings(layersOf(m.shown)), m.color) {
		m.color = autoColor
	}
	if len(m.shown) > 0 {
		if err := m.voxelize(ctx, old, previewVoxels); err != nil {
			return err
		}
	}
	m.describe()
	return nil
}

func (m *model) voxelize(ctx context.Context, old *model, previewVoxels int) (err error) {
	previous := old.built
	if old.device != m.device {
		previous = nil
	}
	started := time.Now()
	timed, profile := gpu.WithProfile(ctx)
	// A size that the presenter has just asked for is refused if it does not fit. Any other gives way.
	look := layer.Look{Size: m.header.Size, Coarsen: m.chosenSize == 0 || m.chosenSize == old.chosenSize, Color: m.color, Up: m.up}
	if m.built, err = layer.Build(timed, m.device.value, layersOf(m.shown), look, previous); err != nil {
		return err
	}
	building := time.Since(started)
	m.acceptSize(m.built.Size())
	if m.preview, err = m.coarseTiles(ctx, previewVoxels); err != nil {
		return err
	}
	m.prepareMeshes()
	points := 0
	for _, p := range m.shown {
		if info := p.data.value.Info(); info.Kind == layer.KindCloud && (previous == nil || old.header.Size != m.header.Size || indexOf(old.shown, p.id) < 0) {
			points += info.FinitePoints
		}
	}
	if points > 0 || previous == nil {
		m.header.Timings = timings(points, profile.Stages(), building, time.Since(started))
	}
	return nil
}

// timings splits the wall time of a build into the stages that a GPU's clock measured, the rest of it, and the tiles.
func timings(points int, onGPU []gpu.Stage, building, total time.Duration) wire.Timings {
	t := wire.Timings{Seconds: total.Seconds(), Points: points}
	rest := wire.Stage{Name: "voxelize and colour", Seconds: building.Seconds()}
	for _, stage := range onGPU {
		t.Stages = append(t.Stages, wire.Stage{Name: cmp.Or(stage.Name, "other kernels"), Seconds: stage.Time.Seconds()})
		rest = wire.Stage{Name: "host and transfers", Seconds: max(0, rest.Seconds-stage.Time.Seconds())}
	}
	t.Stages = append(t.Stages, rest, wire.Stage{Name: "first tiles", Seconds: (total - building).Seconds()})
	return t
}

// chooseSize keeps the presenter's size while it is on offer. Hidden layers count, so that hiding one changes no other.
func (m *model) chooseSize(old *model, startSize float64) {
	if len(m.parts) == 0 || !slices.EqualFunc(m.parts, old.parts, func(a, b part) bool { return a.id == b.id }) {
		m.header.Sizes = offeredSizes(layer.NewSurvey(layersOf(m.parts), m.up), startSize)
		// Each new size has streamed layers read again, so tiles that arrive one by one keep a size that roughly suits.
		if sizes, kept := &m.header.Sizes, old.header.Sizes.Initial; len(m.parts) > len(old.parts) && kept > sizes.Initial/2 &&
			slices.ContainsFunc(old.header.Layers, func(l wire.Layer) bool { return l.Streamed }) {
			sizes.Initial, sizes.Min, sizes.Max = kept, min(sizes.Min, kept), max(sizes.Max, old.header.Sizes.Max)
		}
	}
	if sizes := m.header.Sizes; len(m.parts) == 0 || m.chosenSize < sizes.Min || m.chosenSize > sizes.Max {
		m.chosenSize = 0
	}
	m.header.Size = cmp.Or(m.chosenSize, m.header.Sizes.Initial)
}

// acceptSize takes the size that was built, which is larger than the one asked for if that did not fit.
func (m *model) acceptSize(size float64) {
	h := &m.header
	if size == h.Size {
		return
	}
	m.warning = layer.Coarsened(h.Size, size)
	if m.chosenSize == 0 {
		h.Sizes.Initial = size
	} else {
		m.chosenSize = size
	}
	h.Size, h.Sizes.Max = size, max(h.Sizes.Max, size*coarser)
}

// The sizes on offer reach so many times below and above the one that suits.
const finer, coarser = 8, 16

// offeredSizes spans the size that suits the data and the one that the user started with, if any.
func offeredSizes(survey picture.Survey, start float64) wire.Sizes {
	suited := survey.VoxelSize()
	start = cmp.Or(start, suited)
	smallest := max(min(suited, start)/finer, survey.SmallestVoxelSize())
	return wire.Sizes{Initial: start, Min: min(smallest, start), Max: max(suited, start) * coarser}
}

// describe fills the header.
func (m *model) describe() {
	const width, height = 1200, 800
	h := &m.header
	h.Model, h.Legend = 0, nil
	var survey picture.Survey
	if m.built != nil {
		survey, h.Model, h.Legend = m.built.Survey(), m.serial, m.built.Legend()
	} else {
		survey = layer.NewSurvey(layersOf(m.parts), m.up)
	}
	h.Color, h.Colorings = m.color, append([]string{}, layer.Colorings(layersOf(m.shown))...)
	h.Device, h.Up, h.Sun, h.Bounds = m.device.value.Info(), survey.Up(), survey.Sun(), boxOf(survey.Bulk())
	h.Home = wire.Camera{Up: h.Up, FOV: picture.DefaultFOV, Width: width, Height: height}
	h.Home.Eye, h.Home.Target = survey.Viewpoint(picture.DefaultFOV, float64(width)/height)
	h.Layers = nil
	for _, p := range m.parts {
		h.Layers = append(h.Layers, m.describePart(p))
	}
}

func (m *model) describePart(p part) wire.Layer {
	info := p.data.value.Info()
	l := wire.Layer{
		ID: p.id, Name: info.Name, State: wire.Ready, Progress: 1, Kind: info.Kind, Visible: p.visible, DrawnAs: "tiles",
		Points: info.Points, Triangles: info.Triangles, Bounds: boxOf(info.Bounds), Attributes: append([]string{}, info.Attributes...),
	}
	if info.Kind == layer.KindMesh && info.Triangles <= layer.MaxDrawnTriangles {
		l.DrawnAs = "mesh"
	}
	if at := indexOf(m.shown, p.id); at >= 0 && m.built.Grid(at) != nil {
		l.Voxels, l.Size, l.Streamed = m.built.Grid(at).Len(), m.built.Grid(at).Size(), m.built.IsStreamed(at)
	}
	return l
}

// boxOf gives an empty box zeros, since JSON has no infinity.
func boxOf(box geom.Box) wire.Box {
	if box.IsEmpty() {
		return wire.Box{}
	}
	return wire.Box(box)
}

// place returns where a layer is among built's.
func (m *model) place(id int) (int, error) {
	at := indexOf(m.shown, id)
	if at < 0 {
		return 0, fmt.Errorf("no layer %d is shown", id)
	}
	return at, nil
}
