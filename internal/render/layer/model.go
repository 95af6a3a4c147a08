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

// Look says how layers are shown.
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

// Model is layers in one look. It is immutable, and safe for concurrent use.
type Model struct {
	device *device.Device
	scene  *raycast.Scene
	survey picture.Survey
	size   float64
	legend *Legend
	parts  []*part

	// mutex lets calls that use the parts finish before they are released.
	mutex  sync.RWMutex
	closed bool
}

// Build makes a model of layers that are on dev. It shares what is unchanged with previous, which may be nil.
// The layers and the two models may be closed in any order.
func Build(ctx context.Context, dev *engine.Device, layers []*Layer, look Look, previous *Model) (*Model, error) {
	survey := NewSurvey(layers, look.Up)
	if look.Size == 0 {
		look.Size = survey.VoxelSize()
	}
	old := make([]*part, len(layers))
	for i, l := range layers {
		old[i] = previous.holdPart(l)
		defer old[i].release()
	}
	var first error
	for {
		m := &Model{device: opaque.Unwrap(dev), survey: survey, size: look.Size}
		err := m.build(ctx, dev, layers, look, old)
		if err == nil {
			return m, nil
		}
		if err = errors.Join(err, m.Close()); !look.Coarsen || !errors.Is(err, gpu.ErrTooLarge) {
			return nil, err
		}
		// A cloud past the limit in width needs another remedy than memory, and one of a few voxels shows nothing.
		const fewestAcross = 8
		first = cmp.Or(first, err)
		if across := widestCloud(layers) / look.Size; across <= fewestAcross || across >= grid.MostAcross-1 {
			return nil, first
		}
		look.Size = nextSize(look.Size)
	}
}

// widestCloud returns the longest edge of any cloud's bounds.
func widestCloud(layers []*Layer) (widest float64) {
	for _, l := range layers {
		if sides := l.info.Bounds.Size(); l.info.Kind == KindCloud && l.info.FinitePoints > 0 {
			widest = max(widest, slices.Max(sides[:]))
		}
	}
	return widest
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

func (m *Model) build(ctx context.Context, dev *engine.Device, layers []*Layer, look Look, old []*part) error {
	if err := m.device.Check(); err != nil {
		return err
	}
	room := voxelRoom(m.device, tightBytes)
	if look.Coarsen {
		room = voxelRoom(m.device, easyBytes)
	}
	fit := voxelFit{m.device, layers, look, room}
	if err := fit.check(old); err != nil {
		return err
	}
	left := room
	for i, l := range layers {
		p := &part{content: l.content}
		m.parts = append(m.parts, p)
		refusal := func(grid.Census) error { return fit.noRoom(l) }
		if err := p.shape(ctx, m.device, l, look.Size, &grid.Room{Voxels: left, Refusal: refusal}, old[i]); err != nil {
			return l.blame(err)
		}
		if p.isStreamed() {
			left = max(0, left-p.voxels.value.grid.Counts.Len)
		}
	}
	schemes, legend, err := chooseSchemes(ctx, m.parts, look.Color, m.survey.Up())
	if err != nil {
		return err
	}
	m.legend = legend
	geometries := make([]raycast.Geometry, len(layers))
	for i, p := range m.parts {
		if geometries[i], err = p.color(ctx, schemes[i], old[i]); err != nil {
			return p.blame(err)
		}
	}
	m.scene, err = raycast.NewScene(ctx, dev, geometries...)
	if bad, ok := errors.AsType[*raycast.GeometryError](err); ok {
		return layers[bad.ID].blame(bad.Err)
	}
	return err
}

// Scene returns the model to cast rays at. A geometry's id is its place among the layers, and a hit's colour is the
// one that it is shown in.
func (m *Model) Scene() *raycast.Scene { return m.scene }

// Survey returns that of the model's layers.
func (m *Model) Survey() picture.Survey { return m.survey }

// Size returns that of the clouds' voxels.
func (m *Model) Size() float64 { return m.size }

// IsStreamed reports whether a layer is a cloud that is read again for each change and each pick.
func (m *Model) IsStreamed(layer int) bool { return m.parts[layer].isStreamed() }

// Legend returns nil if the colours need none.
func (m *Model) Legend() *Legend { return m.legend }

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
	if m.closed = true; m.scene != nil {
		err = m.scene.Close()
	}
	for _, p := range m.parts {
		p.release()
	}
	return err
}
