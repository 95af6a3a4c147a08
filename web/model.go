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

type sharedDevice = counted[*engine.Device]

// recipe is all that the presenter has chosen of a model. It holds its device and its parts' data.
type recipe struct {
	device *sharedDevice
	// plan is used only by the holder of the scene's building.
	plan  *failover.Plan
	parts []part
	// oriented is the layer whose up was last chosen.
	oriented int
}

// model is a recipe and what was built from it. It does not change once it is shown.
type model struct {
	recipe
	// serial counts the models so far. header has the keys of the scene that follow from the model; in a draft,
	// from the one before it.
	serial int
	header wire.Scene
	// shown are the visible parts, in the order of built's layers. Built is nil if there are none.
	shown []part
	built *layer.Model
	// survey is that of the layers that are shown, or of all if none is.
	survey picture.Survey
	// preview has the frames of the coarse tiles.
	preview []wire.Parts
	coarse  map[wire.TileID]layer.Tile
	meshes  map[int]func() drawnMesh
	// warning, if any, is for the presenter when the model shows.
	warning string
}

func emptyModel(dev *engine.Device, options Options) *model {
	m := &model{recipe: recipe{device: newCounted(dev, func() {}), plan: failover.For(dev)}}
	m.header.Timings.Stages = []wire.Stage{}
	m.resurvey()
	m.describe(options.Size)
	return m
}

// draft returns a copy to edit and build.
func (m *model) draft() *model {
	next := &model{recipe: m.recipe, serial: m.serial + 1, header: m.header, survey: m.survey}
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
	for i, p := range m.parts {
		if p.fit == nil {
			m.parts[i].fit = p.suitedFit(startSize)
		}
	}
	if m.listShown(); len(m.shown) > 0 {
		if err := m.voxelize(ctx, old, previewVoxels); err != nil {
			return err
		}
	}
	if !slices.EqualFunc(m.parts, old.parts, func(a, b part) bool { return a.fit == b.fit && a.hidden == b.hidden }) {
		m.resurvey()
	}
	m.describe(startSize)
	return nil
}

func (m *model) listShown() {
	m.shown = slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return p.hidden })
}

// voxelize does no work for a layer that is as it was in old.
func (m *model) voxelize(ctx context.Context, old *model, previewVoxels int) (err error) {
	previous := old.built
	if old.device != m.device {
		previous = nil
	}
	started := time.Now()
	timed, profile := gpu.WithProfile(ctx)
	styled := make([]layer.Styled, len(m.shown))
	for at, p := range m.shown {
		was := indexOf(old.parts, p.id)
		styled[at] = p.styled(p.size != 0 && was >= 0 && p.size != old.parts[was].size)
	}
	if m.built, err = layer.Compose(timed, m.device.value, styled, previous); err != nil {
		return err
	}
	building, points := time.Since(started), 0
	for at, shown := range m.shown {
		p, was := &m.parts[indexOf(m.parts, shown.id)], indexOf(old.shown, shown.id)
		if was < 0 || !m.built.LooksAs(at, old.built, was) {
			p.revision = m.serial
		}
		if !p.isCloud() {
			continue
		}
		if was < 0 || p.source != old.shown[was].source || p.filter != old.shown[was].filter || p.shading != old.shown[was].shading ||
			!m.built.ColorsPointsAs(at, old.built, was) {
			p.repainted = m.serial
		}
		if size := m.built.Grid(at).Size(); size != p.voxelSize() {
			m.warning = p.label + ": " + layer.Coarsened(p.voxelSize(), size)
			p.acceptSize(size)
		}
		if was < 0 || p.data != old.shown[was].data || p.voxelSize() != old.shown[was].voxelSize() {
			points += p.info().FinitePoints
		}
	}
	m.listShown()
	if err = m.prepareTiles(ctx, old, previewVoxels); err != nil {
		return err
	}
	m.prepareMeshes(old)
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

// resurvey finds the scene's up, light and framing. If the layers differ in their up, the one that was last chosen
// holds, or else the one that a picture of them all would have.
func (m *model) resurvey() {
	parts := m.shown
	if len(parts) == 0 {
		parts = m.parts
	}
	var up geom.Vec3
	if at := indexOf(parts, m.oriented); at >= 0 {
		up = parts[at].fit.up
	} else if len(parts) > 0 && !slices.ContainsFunc(parts, func(p part) bool { return p.fit.up != parts[0].fit.up }) {
		up = parts[0].fit.up
	}
	m.survey = layer.NewSurvey(framedOf(parts), up)
	h := &m.header
	h.Up, h.Sun, h.Bounds, h.Home = m.survey.Up(), m.survey.Sun(), boxOf(m.survey.Bulk()), homeOf(m.survey)
}

// describe fills the rest of the header.
func (m *model) describe(startSize float64) {
	h := &m.header
	h.Model, h.Legend, h.Layers, h.Device = 0, nil, nil, m.device.value.Info()
	if m.built != nil {
		h.Model, h.Legend = m.serial, m.built.Legend()
	}
	for _, p := range m.parts {
		l := p.describe()
		if at := indexOf(m.shown, p.id); at >= 0 {
			if l.Legend = m.built.LegendOf(at); m.built.Grid(at) != nil {
				l.Voxels, l.Size = m.built.Grid(at).Len(), m.built.Grid(at).Size()
			}
		}
		p.shading.describe(&l)
		h.Layers = append(h.Layers, l)
	}
	m.describeAsOne(startSize)
}

// describeAsOne gives a client that knows of one size and one colouring the first layer's, and all that any offers.
func (m *model) describeAsOne(startSize float64) {
	h := &m.header
	h.Color, h.Colorings = autoColor, layer.Colorings(layersOf(m.shown))
	if at := slices.IndexFunc(m.shown, func(p part) bool { return p.color != autoColor }); at >= 0 && slices.Contains(h.Colorings, m.shown[at].color) {
		h.Color = m.shown[at].color
	}
	clouds := slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return !p.isCloud() })
	if len(clouds) == 0 {
		h.Sizes = newFit(m.survey, startSize).sizes
		h.Size = h.Sizes.Initial
		return
	}
	h.Size, h.Sizes = clouds[0].voxelSize(), clouds[0].fit.sizes
	for _, p := range clouds {
		h.Sizes.Min, h.Sizes.Max = min(h.Sizes.Min, p.fit.sizes.Min), max(h.Sizes.Max, p.fit.sizes.Max)
	}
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
