package layer

import (
	"math"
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
