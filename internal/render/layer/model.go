package layer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// Look says how all the layers of a model are shown. They share one legend.
type Look struct {
	// Size is that of the clouds' voxels, or 0 for the survey's. A saved grid keeps its own.
	Size float64
	// Coarsen allows a larger size, if the voxels would not fit in memory with room to spare for the next model.
	Coarsen bool
	// Color is one of Colorings. The default, "auto", is a layer's own colours, or else height for a cloud or grid and
	// clay for a mesh. A layer that lacks what it names is grey.
	Color string
	// Up is the direction of height, or zero for the data's own.
	Up geom.Vec3
}

// Coloring says how one layer is coloured.
type Coloring struct {
	// By is as Look.Color, and Up is the unit direction of height.
	By string
	Up geom.Vec3
	// Range has the values at the ends of a ramp. Zeros leave them to the data.
	Range [2]float64
	// Layers with the same Coloring share a legend, so different groups keep theirs apart.
	Group int
}

// Styled is a layer with a look of its own.
type Styled struct {
	*Layer
	// Size and Coarsen are as in Look, but a cloud must have a size.
	Size     float64
	Coarsen  bool
	Coloring Coloring
	// Clay chooses the colour of a mesh that has none.
	Clay int
	// Where, if set, is a condition of package filter. A cloud shows only the points that pass it.
	Where string

	filtered *shared[*filtered]
}

// Model is layers, each in its look. It is immutable, and safe for concurrent use.
type Model struct {
	device   *device.Device
	scene    lazy[*raycast.Scene]
	newScene func(context.Context) (*raycast.Scene, error)
	parts    []*part
	// Only Build sets these, since they are of all layers together.
	survey picture.Survey
	size   float64

	// mutex lets calls that use the parts finish before they are released.
	mutex  sync.RWMutex
	closed bool
}

// Build is Compose for layers in one look.
func Build(ctx context.Context, dev *engine.Device, layers []*Layer, look Look, previous *Model) (*Model, error) {
	survey := NewSurvey(layers, look.Up)
	if look.Size == 0 {
		look.Size = survey.VoxelSize()
	}
	styled := make([]Styled, len(layers))
	for i, l := range layers {
		styled[i] = Styled{Layer: l, Size: look.Size, Coarsen: look.Coarsen, Coloring: Coloring{By: look.Color, Up: survey.Up()}, Clay: i}
	}
	m, err := Compose(ctx, dev, styled, previous)
	if err != nil {
		return nil, err
	}
	m.survey, m.size = survey, look.Size
	for i, l := range layers {
		if l.info.Kind == KindCloud {
			m.size = max(m.size, m.Grid(i).Size())
		}
	}
	return m, nil
}

// Compose makes a model of layers that are on dev. It shares what is unchanged with previous, which may be nil.
// The layers and the two models may be closed in any order. No size grows unless every layer allows it.
func Compose(ctx context.Context, dev *engine.Device, layers []Styled, previous *Model) (*Model, error) {
	layers = slices.Clone(layers)
	old := make([]*part, len(layers))
	for i, l := range layers {
		kept, err := l.filter(ctx, previous)
		if err != nil {
			return nil, l.blame(err)
		}
		defer kept.release()
		if kept != nil {
			layers[i].Layer, layers[i].filtered = kept.value.Layer, kept
		}
		old[i] = previous.holdPart(layers[i].Layer)
		defer old[i].release()
	}
	coarsen := !slices.ContainsFunc(layers, func(l Styled) bool { return !l.Coarsen })
	var first error
	for {
		m := &Model{device: opaque.Unwrap(dev)}
		err := m.build(ctx, dev, layers, coarsen, old)
		if err == nil {
			return m, nil
		}
		if err = errors.Join(err, m.Close()); !coarsen || !errors.Is(err, gpu.ErrTooLarge) {
			return nil, err
		}
		if first = cmp.Or(first, err); !coarsenOnce(layers, old) {
			return nil, first
		}
	}
}

// coarsenOnce gives the next size to the clouds that compete for memory: those that are streamed or have no voxels yet.
// It reports whether that can help.
func coarsenOnce(layers []Styled, old []*part) (helps bool) {
	// A cloud past the limit in width needs another remedy than memory, and one of a few voxels shows nothing.
	const fewestAcross = 8
	for i, l := range layers {
		if l.info.Kind != KindCloud || l.census == nil && old[i].hasSize(l.Size) {
			continue
		}
		across := l.width() / l.Size
		if across >= grid.MostAcross-1 {
			return false
		}
		layers[i].Size, helps = nextSize(l.Size), helps || across > fewestAcross
	}
	return helps
}

// width returns the longest edge of a cloud's bounds, and 0 for any other layer.
func (c *content) width() float64 {
	if sides := c.info.Bounds.Size(); c.info.Kind == KindCloud && c.info.FinitePoints > 0 {
		return slices.Max(sides[:])
	}
	return 0
}

// nextSize returns a size of two digits at which a surface has half as many voxels.
func nextSize(size float64) float64 {
	size, _ = strconv.ParseFloat(strconv.FormatFloat(size*math.Sqrt2, 'e', 1, 64), 64) // What FormatFloat writes always parses.
	return size
}

// Coarsened tells the user that a model has a larger size than was asked for.
func Coarsened(asked, built float64) string {
	return fmt.Sprintf("the voxels of size %g do not fit in memory, so their size is %g; for more detail, open less at once, or raise --host-memory or, on a GPU, --memory", asked, built)
}

// holdPart returns the model's part for a layer, which is empty if there is none. The caller must release it.
func (m *Model) holdPart(l *Layer) *part {
	if m != nil {
		m.mutex.RLock()
		defer m.mutex.RUnlock()
		if i := slices.IndexFunc(m.parts, func(p *part) bool { return p.content == l.content }); i >= 0 && !m.closed && m.device == l.device {
			return m.parts[i].held()
		}
	}
	return new(part)
}

func (m *Model) build(ctx context.Context, dev *engine.Device, layers []Styled, coarsen bool, old []*part) error {
	if err := m.device.Check(); err != nil {
		return err
	}
	room := voxelRoom(m.device, tightBytes)
	if coarsen {
		room = voxelRoom(m.device, easyBytes)
	}
	fit := voxelFit{m.device, layers, coarsen, room}
	if err := fit.check(old); err != nil {
		return err
	}
	left := room
	for i, l := range layers {
		p := &part{content: l.content, filtered: l.filtered.hold(), coloring: l.Coloring, clay: l.Clay}
		m.parts = append(m.parts, p)
		refusal := func(grid.Census) error { return fit.noRoom(l) }
		if err := p.shape(ctx, m.device, l.Layer, l.Size, &grid.Room{Voxels: left, Refusal: refusal}, old[i]); err != nil {
			return l.blame(err)
		}
		if p.isStreamed() {
			left = max(0, left-p.voxels.value.grid.Counts.Len)
		}
	}
	err := chooseSchemes(ctx, m.parts, old)
	if err != nil {
		return err
	}
	geometries := make([]raycast.Geometry, len(layers))
	for i, p := range m.parts {
		if geometries[i], err = p.color(ctx, old[i]); err != nil {
			return p.blame(err)
		}
	}
	m.newScene = func(ctx context.Context) (*raycast.Scene, error) {
		scene, err := raycast.NewScene(ctx, dev, geometries...)
		if bad, ok := errors.AsType[*raycast.GeometryError](err); ok {
			return nil, m.parts[bad.ID].blame(bad.Err)
		}
		return scene, err
	}
	if !m.hasOnlyOldMeshes(old) {
		_, err = m.Scene(ctx)
	}
	return err
}

// hasOnlyOldMeshes reports whether there are meshes, and the model before had them all. Their tree is known to fit, and
// is built again only for the first ray, so that a change to another layer does not wait for it.
func (m *Model) hasOnlyOldMeshes(old []*part) (hasAny bool) {
	for i, p := range m.parts {
		if p.mesh != nil && old[i].mesh == nil {
			return false
		}
		hasAny = hasAny || p.mesh != nil
	}
	return hasAny
}

// Scene returns the model to cast rays at, which must be open. A geometry's id is its place among the layers, and a
// hit's colour is the one that it is shown in.
func (m *Model) Scene(ctx context.Context) (*raycast.Scene, error) {
	return m.scene.get(func() (*raycast.Scene, error) { return m.newScene(ctx) })
}

// Survey returns that of the layers of a model that Build made.
func (m *Model) Survey() picture.Survey { return m.survey }

// Size returns that of the clouds' voxels in a model that Build made.
func (m *Model) Size() float64 { return m.size }

// IsStreamed reports whether a layer is a cloud that is read again for each change.
func (m *Model) IsStreamed(layer int) bool { return m.parts[layer].isStreamed() }

// Legend returns the first layer's that has one, or nil.
func (m *Model) Legend() *Legend {
	for _, p := range m.parts {
		if p.legend != nil {
			return p.legend
		}
	}
	return nil
}

// LegendOf returns nil if a layer's colours need none.
func (m *Model) LegendOf(layer int) *Legend { return m.parts[layer].legend }

// LooksAs reports whether a layer has the very voxels and colours of a layer of another model.
func (m *Model) LooksAs(layer int, other *Model, otherLayer int) bool {
	return m.parts[layer].paint == other.parts[otherLayer].paint
}

// Grid returns a layer's voxels in their own colours, or nil for a mesh. The model owns them.
func (m *Model) Grid(layer int) *voxel.Grid {
	if v := m.parts[layer].voxels; v != nil {
		return opaque.Fill(new(voxel.Grid), v.value.grid)
	}
	return nil
}

// Mesh returns a layer's triangles in the colours that they are shown in. It is nil for a layer that has tiles.
func (m *Model) Mesh(layer int) *geom.Mesh {
	if p := m.parts[layer]; p.surface == nil {
		return p.mesh
	}
	return nil
}

// use keeps the model open until done is called.
func (m *Model) use() (done func(), err error) {
	if m.mutex.RLock(); m.closed {
		m.mutex.RUnlock()
		return nil, fmt.Errorf("the model is %w", gpu.ErrClosed)
	}
	return m.mutex.RUnlock, nil
}

// Close frees what no other model shares. It waits for calls of Tile and Pick, but not for users of the scene.
func (m *Model) Close() (err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.closed {
		return nil
	}
	if m.closed = true; m.scene.made {
		err = m.scene.value.Close()
	}
	for _, p := range m.parts {
		p.release()
	}
	return err
}
