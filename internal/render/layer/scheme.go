package layer

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// The colourings that are not an attribute's.
const (
	byAuto, byRGB, byHeight, byDensity = "auto", "rgb", "height", "density"
	// attributePrefix may stand before any attribute's name, and must if that could be taken for something else.
	attributePrefix = "attribute:"
)

// Colorings lists the values of Look.Color that mean something for at least one of the layers.
// Each column of a wide attribute is one, such as "normals[2]".
func Colorings(layers []*Layer) []string {
	names := []string{byAuto}
	if slices.ContainsFunc(layers, func(l *Layer) bool { return l.info.HasColor }) {
		names = append(names, byRGB)
	}
	names = append(names, byHeight)
	if slices.ContainsFunc(layers, func(l *Layer) bool { return l.info.Kind != KindMesh }) {
		names = append(names, byDensity)
	}
	for _, l := range layers {
		for _, c := range l.channels {
			if name := c.coloring(); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (c *channel) coloring() string {
	if slices.Contains([]string{"", byAuto, byRGB, byHeight, byDensity}, c.name) || strings.HasPrefix(c.name, attributePrefix) {
		return attributePrefix + c.name
	}
	return c.name
}

// ColoringBy returns the colouring by an attribute in any spelling, by its last column if it has several, or else "".
func (l *Layer) ColoringBy(name string) (coloring string) {
	for _, c := range l.channels {
		if name != "" && attribute.Same(l.info.Attributes[c.array-record.FirstAttribute], name) {
			coloring = c.coloring()
		}
	}
	return coloring
}

// Legend explains a model's colours: by a ramp from Min to Max, past which its end colours go on, or by classes.
type Legend struct {
	Title string  `json:"title"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	// Low and High are the least and the greatest value in the data.
	Low     float64  `json:"low"`
	High    float64  `json:"high"`
	Ramp    []string `json:"ramp,omitempty"`
	Classes []Class  `json:"classes,omitempty"`
}

// Class is one entry of a legend.
type Class struct {
	Value float64 `json:"value"`
	Name  string  `json:"name"`
	Color string  `json:"color"`
}

// A basis is what a shade follows from. wgsl/layer/shade_voxels.wgsl has the same numbers.
type basis uint32

const (
	plain basis = iota
	ownColor
	height
	density
	meanValue
	class
)

// A scheme says how one layer is coloured. It gives each voxel or vertex a word, its shade. With ownColor that is a
// colour. Otherwise it is a place in the palette, and 0 stands for no value. Coarser levels merge shades and not their
// colours, so they show none that the legend lacks.
//
// Schemes that are equal colour alike.
type scheme struct {
	basis   basis
	palette palette
	// span is that of the ramp, and up the direction of height.
	span span
	up   geom.Vec3
	// attribute names the channel of meanValue or class. The shade of classes[i] is i+1.
	// Without classes, the values are ids of objects, which take the shades in turn.
	attribute  string
	classes    [mostClasses]float64
	classCount int
}

func plainScheme(color uint32) *scheme { return &scheme{palette: palette{hex(color)}} }

func (s *scheme) color(shade uint32) rgba {
	if s.basis == ownColor {
		return shade
	}
	return s.palette[shade]
}

// shadeOf returns the shade of a height or an attribute's value.
func (s *scheme) shadeOf(value float64) uint32 {
	switch {
	case !isFinite(value):
		return 0
	case s.basis == class && s.classCount == 0:
		if value < 0 {
			return 0
		}
		return 1 + uint32(math.Mod(value, mostClasses))
	case s.basis == class:
		if place, isKnown := slices.BinarySearch(s.classes[:s.classCount], value); isKnown {
			return uint32(place + 1)
		}
		return 0
	}
	return onRamp(s.span.share(value))
}

// chooseSchemes gives each part its scheme and its legend. Old are the same layers' parts of the model before.
func chooseSchemes(ctx context.Context, parts, old []*part) error {
	groups := map[Coloring][]int{}
	for i, p := range parts {
		if p.scheme = p.unfiltered().fixedScheme(); p.scheme == nil {
			groups[p.coloring] = append(groups[p.coloring], i)
		}
	}
	for coloring, members := range groups {
		var users []*part
		// A group that has only lost members keeps its colours.
		common, legend := old[members[0]].scheme, old[members[0]].legend
		for _, i := range members {
			users = append(users, parts[i].unfiltered())
			if old[i].coloring != coloring || old[i].scheme != common || coloring.By == byDensity && old[i].voxels != parts[i].voxels {
				common = nil
			}
		}
		if common == nil {
			var err error
			if common, legend, err = fitScheme(ctx, users, coloring); err != nil {
				return err
			}
		}
		for _, i := range members {
			parts[i].scheme, parts[i].legend = common, legend
		}
	}
	return nil
}

func (c Coloring) isAutomatic() bool { return c.By == "" || c.By == byAuto }

func (c Coloring) attribute() string { return strings.TrimPrefix(c.By, attributePrefix) }

// fixedScheme returns nil if the part's scheme has to be fitted to its values.
func (p *part) fixedScheme() *scheme {
	by, automatic, isMesh := p.coloring.By, p.coloring.isAutomatic(), p.info.Kind == KindMesh
	switch {
	case p.info.HasColor && (automatic || by == byRGB):
		return &scheme{basis: ownColor}
	case isMesh && automatic:
		return plainScheme(clays[p.clay%len(clays)])
	case by == byRGB, by == byDensity && isMesh, p.info.FinitePoints == 0,
		!automatic && by != byHeight && by != byDensity && p.channel(p.coloring.attribute()) == nil:
		return plainScheme(grey)
	}
	return nil
}

func fitScheme(ctx context.Context, parts []*part, c Coloring) (s *scheme, legend *Legend, err error) {
	switch s = new(scheme); {
	case c.isAutomatic() || c.By == byHeight:
		legend = s.fitHeights(parts, c.Up)
	case c.By == byDensity:
		legend, err = s.fitDensities(ctx, parts)
	default:
		legend, err = s.fitAttribute(ctx, parts, c.attribute())
	}
	if legend != nil && legend.Ramp != nil && c.Range != [2]float64{} {
		s.span, legend.Min, legend.Max = span{c.Range[0], c.Range[1]}, c.Range[0], c.Range[1]
	}
	return s, legend, err
}

// fitRamp spreads a ramp over the bulk of the values or, if those are all the same, over the whole.
func (s *scheme) fitRamp(b basis, title string, ramp []uint32, bulk, whole span) *Legend {
	if s.basis, s.palette, s.span = b, rampPalette(ramp), bulk; !(bulk.low < bulk.high) {
		s.span = whole
	}
	if s.span == noSpan {
		return nil
	}
	legend := &Legend{Title: title, Min: s.span.low, Max: s.span.high, Low: whole.low, High: whole.high}
	for _, stop := range ramp {
		legend.Ramp = append(legend.Ramp, css(hex(stop)))
	}
	return legend
}

func (s *scheme) fitHeights(parts []*part, up geom.Vec3) *Legend {
	bulk, whole := noSpan, noSpan
	for _, p := range parts {
		own := p.heightsAlong(up)
		bulk, whole = bulk.union(own.bulk), whole.union(own.whole)
	}
	s.up = up
	return s.fitRamp(height, "Height", heightRamp, bulk, whole)
}

// heights is exact if up is an axis, and otherwise that of the sample.
func (c *content) heights(up geom.Vec3) span {
	points := c.sample
	if box := c.info.Bounds; !box.IsEmpty() && max(math.Abs(up[0]), math.Abs(up[1]), math.Abs(up[2])) == 1 {
		points = []geom.Vec3{box.Min, box.Max}
	}
	whole := noSpan
	for _, point := range points {
		whole = whole.union(span{point.Dot(up), point.Dot(up)})
	}
	return whole
}

func (s *scheme) fitDensities(ctx context.Context, parts []*part) (*Legend, error) {
	bulk, whole := noSpan, noSpan
	for _, p := range parts {
		counts, err := p.voxels.value.grid.Counts.Read(ctx)
		if err != nil {
			return nil, err
		}
		if len(counts) == 0 {
			continue
		}
		own := summary{bulk: bulkOf(len(counts), numbers(counts, 1, 0)), whole: span{float64(slices.Min(counts)), float64(slices.Max(counts))}}
		own = p.input.Series.steady(measure{by: byDensity, size: p.voxels.value.grid.Size}, own, 0)
		bulk, whole = bulk.union(own.bulk), whole.union(own.whole)
	}
	return s.fitRamp(density, "Points per voxel", valueRamp, bulk, whole), nil
}

var brightnessNames = regexp.MustCompile(`(?i)intensity|reflect|amplitude`)

func (s *scheme) fitAttribute(ctx context.Context, parts []*part, name string) (*Legend, error) {
	all, classLimit := summary{whole: noSpan, bulk: noSpan}, mostClasses
	for _, p := range parts {
		own, err := p.summarize(ctx, p.channel(name))
		if err != nil {
			return nil, p.blame(err)
		}
		own = p.input.Series.steady(measure{by: attributePrefix + name}, own, p.channel(name).classLimit)
		all.whole, all.bulk, all.classes = all.whole.union(own.whole), all.bulk.union(own.bulk), append(all.classes, own.classes...)
		classLimit = min(classLimit, p.channel(name).classLimit)
	}
	slices.Sort(all.classes)
	s.attribute, all.classes = name, slices.Compact(all.classes)
	if len(all.classes) > classLimit && classLimit == mostClasses && objectNames.MatchString(name) {
		s.basis, s.palette = class, palette{hex(grey)}
		for place := range mostClasses {
			s.palette[place+1] = distinctColor(place)
		}
		return nil, nil
	}
	if len(all.classes) == 0 || len(all.classes) > classLimit {
		ramp := valueRamp
		if brightnessNames.MatchString(name) {
			ramp = brightnessRamp
		}
		return s.fitRamp(meanValue, name, ramp, all.bulk, all.whole), nil
	}
	s.basis, s.palette, s.classCount = class, palette{hex(grey)}, copy(s.classes[:], all.classes)
	legend := &Legend{Title: name, Min: all.whole.low, Max: all.whole.high, Low: all.whole.low, High: all.whole.high}
	for place, value := range all.classes {
		label, color := describeClass(name, value, place)
		s.palette[place+1], legend.Classes = color, append(legend.Classes, Class{value, label, css(color)})
	}
	return legend, nil
}
