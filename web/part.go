package web

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const autoColor = "auto"

// identity tells a layer from all others, from when it is announced, whatever becomes of its data.
type identity struct {
	id int
	// key is the same when the same file is opened again. No two layers have the same key, or the same label.
	key, label string
}

// settings are all that the presenter has chosen for one layer. They outlive its data, and come back with Undo.
// A draft copies them, so a slice or map in here must be replaced and never changed.
type settings struct {
	hidden bool
	// A size, up or colorRange of zero is left to the data.
	size       float64
	up         geom.Vec3
	color      string
	colorRange [2]float64
	// Layers of one legendGroup that are coloured alike share a legend. A new layer has its id.
	legendGroup int
	// shading, if set, colours its real points in place of color.
	shading *shading
	// clay chooses the colour of a mesh that has none.
	clay int
	// filter is nil if all points are shown.
	filter *wire.Filter
}

// allLayers is the layer of a request that names none, and the legendGroup that such a request gives.
const allLayers = 0

// part is a layer that is ready.
type part struct {
	identity
	settings
	layerData
	// fit is nil until the part is built, and is made again whenever it is set to nil.
	fit *fit
	// revision is the serial of the model in which its tiles or mesh last changed.
	revision int
	// repainted is that of the model in which its real points last changed, in their colours or in which of them are kept.
	repainted int
}

// layerData is what a layer shows. Data holds its device and its source.
type layerData struct {
	data   *counted[*layer.Layer]
	device *sharedDevice
	source *counted[*source]
	facts  facts
	detail
}

// fit is what suits a layer's data, seen with its up.
type fit struct {
	up    geom.Vec3
	sizes wire.Sizes
	bulk  wire.Box
	home  wire.Camera
	// bounds are those of the data that it was made for.
	bounds geom.Box
}

// The sizes on offer reach so many times below and above the one that suits.
const finer, coarser = 8, 16

// newFit offers sizes that span the one that suits the data and the one that the user started with, if any.
func newFit(survey picture.Survey, start float64) *fit {
	suited := survey.VoxelSize()
	start = cmp.Or(start, suited)
	smallest := max(min(suited, start)/finer, survey.SmallestVoxelSize())
	sizes := wire.Sizes{Initial: start, Min: min(roundedUp(smallest), start), Max: roundedUp(max(suited, start) * coarser)}
	return &fit{sizes: sizes}
}

// suitedFit gives a sample no size to start with that is finer than its points. A first one offers any, since finer points follow.
func (p *part) suitedFit(start float64) *fit {
	survey := layer.NewSurvey([]*layer.Layer{p.data.value}, p.up)
	if p.sampled {
		start = max(start, survey.VoxelSize())
	}
	if sides := survey.Bulk().Size(); p.sampled && p.patchy && p.info().FinitePoints > 0 {
		const across = 100 // at which its patches join up
		start = max(start, roundedUp(max(survey.VoxelSize(), slices.Max(sides[:])/across)))
	}
	f := newFit(survey, start)
	if p.sampled && p.stage != finished {
		f.sizes.Min = min(f.sizes.Min, roundedUp(survey.SmallestVoxelSize()))
	}
	framed := layer.NewSurvey(framedOf([]part{*p}), p.up)
	f.up, f.bulk, f.home, f.bounds = framed.Up(), boxOf(framed.Bulk()), homeOf(framed), p.info().Bounds
	return f
}

// roundedUp keeps three digits, so that a limit can be read and typed.
func roundedUp(size float64) float64 {
	rounded := func(x float64) float64 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // What FormatFloat writes always parses.
		return x
	}
	if nearest := rounded(size); nearest >= size {
		return nearest
	}
	return rounded(size + math.Pow(10, math.Floor(math.Log10(size))-2))
}

func homeOf(survey picture.Survey) wire.Camera {
	const width, height = 1200, 800
	home := wire.Camera{Up: survey.Up(), FOV: picture.DefaultFOV, Width: width, Height: height}
	home.Eye, home.Target = survey.Viewpoint(picture.DefaultFOV, float64(width)/height)
	return home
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

// framedOf is layersOf for a camera, which shows all frames of a sequence.
func framedOf(parts []part) []*layer.Layer {
	layers := layersOf(parts)
	for i, l := range layers {
		layers[i] = l.Framed()
	}
	return layers
}

func (p *part) info() layer.Info { return p.data.value.Info() }

func (p *part) isCloud() bool { return p.info().Kind == layer.KindCloud }

func (p *part) colorings() []string { return layer.Colorings([]*layer.Layer{p.data.value}) }

// settleAmong gives a new layer a clay of its own and, if it is a tile beside another, that one's colouring and legend,
// so that no seam shows between them.
func (p *part) settleAmong(others []part) {
	for slices.ContainsFunc(others, func(other part) bool { return other.clay == p.clay }) {
		p.clay++
	}
	for _, other := range others {
		if p.isCloud() && other.isCloud() && areTiles(p.info().Bounds, other.info().Bounds) && slices.Contains(p.colorings(), other.color) {
			p.color, p.colorRange, p.legendGroup = other.color, other.colorRange, other.legendGroup
			return
		}
	}
}

// areTiles reports whether two boxes of about one size lie side by side in x and y.
func areTiles(a, b geom.Box) bool {
	const slack = 0.15
	abut := false
	for axis := range 2 {
		short, long := min(a.Size()[axis], b.Size()[axis]), max(a.Size()[axis], b.Size()[axis])
		overlap := min(a.Max[axis], b.Max[axis]) - max(a.Min[axis], b.Min[axis])
		if !(short > slack*long && overlap > -slack*short) {
			return false
		}
		abut = abut || overlap < slack*short
	}
	return abut
}

func (p *part) voxelSize() float64 { return cmp.Or(p.size, p.fit.sizes.Initial) }

// styled gives the part's look. A size that the presenter has just asked for is refused if it does not fit; any other gives way.
func (p *part) styled(sizeIsNew bool) layer.Styled {
	return layer.Styled{
		Layer: p.data.value, Size: p.voxelSize(), Coarsen: !sizeIsNew, Clay: p.clay, Where: p.where(),
		Coloring: layer.Coloring{By: p.color, Up: p.fit.up, Range: p.colorRange, Group: p.legendGroup},
	}
}

// acceptSize takes a size that is larger than the one asked for, which did not fit.
func (p *part) acceptSize(size float64) {
	p.fit = new(*p.fit)
	if p.size == 0 {
		p.fit.sizes.Initial = size
	} else {
		p.size = size
	}
	p.fit.sizes.Max = max(p.fit.sizes.Max, roundedUp(size*coarser))
}

func checkSize(size float64, sizes wire.Sizes) error {
	if size < sizes.Min || size > sizes.Max {
		return fmt.Errorf("a voxel size of %g is out of range; choose one from %g to %g", size, sizes.Min, sizes.Max)
	}
	return nil
}

func checkColor(by string, colorRange [2]float64, offered []string) error {
	if !slices.Contains(offered, by) {
		return fmt.Errorf("there is no colouring %.80q here; choose one of %s", by, strings.Join(offered, ", "))
	}
	if colorRange != [2]float64{} && colorRange[0] >= colorRange[1] {
		return errors.New("the range's low end must lie below its high end")
	}
	return nil
}

// describe leaves out what follows from its voxels.
func (p *part) describe() wire.Layer {
	info := p.info()
	l := wire.Layer{
		ID: p.id, Key: p.key, Label: p.label, Name: info.Name, State: wire.Ready, Progress: 1, Kind: info.Kind, Visible: !p.hidden, DrawnAs: "tiles",
		Points: info.Points, Triangles: info.Triangles, Bounds: boxOf(info.Bounds), Attributes: append([]string{}, info.Attributes...),
		Revision: p.revision, Color: p.color, Colorings: p.colorings(), Up: p.fit.up, Bulk: p.fit.bulk, Home: p.fit.home,
		Filter: p.filter, HeightScale: p.facts.units.HeightScale(), Units: p.facts.unitNames(), Notes: append([]string{}, p.facts.notes...),
	}
	if made := p.source.value.product; made != nil {
		l.Made = &made.Made
	}
	if p.isCloud() {
		l.Sizes = p.fit.sizes
	}
	if p.colorRange != [2]float64{} {
		l.Range = new(p.colorRange)
	}
	if info.Kind == layer.KindMesh && info.Triangles <= layer.MaxDrawnTriangles {
		l.DrawnAs = "mesh"
	}
	return l
}

// identify makes a new layer's identity, or mends a restored one's, so that it is none of the others'.
func identify(own identity, from *source, others []identity) identity {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", from.name, from.origin.Arguments, from.bytes))
	key, extension := fmt.Sprintf("%x", digest[:6]), filepath.Ext(from.name)
	own.key, own.label = cmp.Or(own.key, key), cmp.Or(own.label, from.name)
	for n := 2; slices.ContainsFunc(others, func(other identity) bool { return other.key == own.key }); n++ {
		own.key = fmt.Sprintf("%s-%d", key, n)
	}
	for n := 2; slices.ContainsFunc(others, func(other identity) bool { return other.label == own.label }); n++ {
		own.label = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(from.name, extension), n, extension)
	}
	return own
}
