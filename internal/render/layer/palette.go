package layer

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/voxcast/voxcast/internal/compute/attribute"
)

// An rgba is a colour with red in its lowest byte, as WGSL packs it.
type rgba = uint32

const opaqueAlpha = 0xff << 24

// hex turns 0xRRGGBB into a colour.
func hex(rgb uint32) rgba { return rgb>>16 | rgb&0xff00 | rgb&0xff<<16 | opaqueAlpha }

func css(c rgba) string { return fmt.Sprintf("#%02x%02x%02x", c&0xff, c>>8&0xff, c>>16&0xff) }

// pack takes channels from 0 to 1. Negative ones and NaNs count as 0.
func pack(channels []float32) rgba {
	c := rgba(opaqueAlpha)
	for i, channel := range channels[:3] {
		if channel > 0 {
			c |= uint32(255*min(channel, 1)+0.5) << (8 * i)
		}
	}
	return c
}

func unpack(c rgba) [3]float32 {
	return [3]float32{float32(c&0xff) / 255, float32(c>>8&0xff) / 255, float32(c>>16&0xff) / 255}
}

const (
	paletteSize = 256
	// grey is the colour of what has no value.
	grey = 0x8c8c8c
)

// A palette holds the colour of each shade.
type palette [paletteSize]rgba

// Ramps are evenly spaced colours. None starts at black, which would hide all shading.
var (
	heightRamp     = []uint32{0x4d6bcc, 0x40b3cc, 0x80d48c, 0xfadb6b, 0xfa9461}
	brightnessRamp = []uint32{0x4b5568, 0xa6adb6, 0xfffdf5}
	valueRamp      = []uint32{0x3d3591, 0x8a3a9e, 0xdb5266, 0xfca854, 0xfff5b8}

	// clays are the colours of meshes that have none, by their place among the layers.
	clays = []uint32{0xd6ccbd, 0x8fb5e0, 0xe69975, 0x99c994, 0xebcc75, 0xbfa3d9}
)

func rampPalette(ramp []uint32) palette {
	p := palette{hex(grey)}
	for shade := 1; shade < paletteSize; shade++ {
		position := float32((shade-1)*(len(ramp)-1)) / (paletteSize - 2)
		stop := min(int(position), len(ramp)-2)
		mixed, next := unpack(hex(ramp[stop])), unpack(hex(ramp[stop+1]))
		for i := range mixed {
			mixed[i] += (next[i] - mixed[i]) * (position - float32(stop))
		}
		p[shade] = pack(mixed[:])
	}
	return p
}

// onRamp returns the shade at a share of a ramp's length.
func onRamp(share float64) uint32 { return 1 + uint32((paletteSize-2)*max(0, min(share, 1))+0.5) }

type lasClass struct {
	name  string
	color uint32
}

// classColors are those of the classes that LAS names.
var classColors = map[float64]uint32{
	0: 0xb9b4ab, 1: 0xd9d9d9, 2: 0xb58a5a, 3: 0xb5dd7a, 4: 0x6fbf5a, 5: 0x2f8f4e, 6: 0xe8684a, 7: 0xd94fd0,
	8: 0xf2a1b5, 9: 0x3f8fe8, 10: 0x8a5a78, 11: 0x5c6270, 12: 0xe8dc9a, 13: 0xf2b13d, 14: 0xf7e64a, 15: 0xb8433f,
	16: 0x5fd9d0, 17: 0x8f8fe0, 18: 0x9b3fd9, 19: 0x3f9ba8, 20: 0x7a6248, 21: 0xf0f8ff, 22: 0xa8b89a,
}

// lasClassOf returns a class without a name for other attributes and values.
func lasClassOf(name string, value float64) lasClass {
	if !attribute.Same(name, "classification") {
		return lasClass{}
	}
	return lasClass{attribute.ClassName(value), classColors[value]}
}

// objectNames are those of ids that tell objects apart. Their order means nothing, and a negative one is no object.
var objectNames = regexp.MustCompile(`(?i)(^|_)(tree|object|instance|segment|cluster)(_?id)?$`)

// describeClass names and colours the class at a place in an attribute's legend.
func describeClass(attribute string, value float64, place int) (string, rgba) {
	if class := lasClassOf(attribute, value); class.name != "" {
		return class.name, hex(class.color)
	}
	label := strconv.FormatFloat(value, 'f', -1, 64)
	if value < 0 && objectNames.MatchString(attribute) {
		return label, hex(grey)
	}
	return label, distinctColor(place)
}

// distinctColor takes steps of the golden angle, which keep hues apart however many there are.
func distinctColor(place int) rgba {
	const goldenAngle, firstHue = 2.39996323, 3.6
	var channels [3]float32
	for i := range channels {
		channels[i] = float32(0.64 - 0.09*float64(place%3) + 0.32*math.Cos(firstHue+goldenAngle*float64(place)-2*math.Pi*float64(i)/3))
	}
	return pack(channels[:])
}
