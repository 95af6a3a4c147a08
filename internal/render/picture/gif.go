package picture

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"image/gif"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// MaxGIFPixels bounds the pixels of all of a GIF's frames, each of which takes a byte until the file is written.
	MaxGIFPixels = 1_000_000_000
	// A GIF times frames in hundredths of a second, and browsers slow down those that are shorter than two.
	MinGIFRate, MaxGIFRate = 0.01, 50

	// channelBits is how much of each channel is used to look up the nearest colour.
	channelBits = 6
)

// Animation gathers frames into a GIF. They share one palette, so that colours do not flicker.
type Animation struct {
	GIF     gif.GIF
	fps     float64
	palette color.Palette
	// nearest holds one more than the palette's index for each colour that has been looked up.
	nearest []uint16
}

// NewAnimation returns an empty animation, with a palette that suits the studio's views.
func (s *Studio) NewAnimation(ctx context.Context, fps float64) (*Animation, error) {
	const pixels = 1 << 16
	background := toRGBA(s.style.Background)
	var colors []geom.Vec3
	for _, view := range s.samples {
		picture, _, err := s.Render(ctx, view.thumbnail(pixels/len(s.samples)))
		if err != nil {
			return nil, err
		}
		for p := range slices.Chunk(picture.Pix, 4) {
			if (color.RGBA{p[0], p[1], p[2], p[3]}) != background {
				colors = append(colors, geom.Vec3{float64(p[0]), float64(p[1]), float64(p[2])}.Scale(1.0/255))
			}
		}
	}
	// A few plain colours serve what the samples did not show.
	palette := color.Palette{background}
	for i := range 27 {
		palette = append(palette, toRGBA(geom.Vec3{float64(i % 3), float64(i / 3 % 3), float64(i / 9)}.Scale(0.5)))
	}
	palette = append(palette, medianCut(colors, 256-len(palette))...)
	return &Animation{fps: fps, palette: palette, nearest: make([]uint16, 1<<(3*channelBits))}, nil
}

// medianCut returns up to count colours that stand for the given ones, which it reorders.
func medianCut(colors []geom.Vec3, count int) (palette color.Palette) {
	if len(colors) == 0 {
		return nil
	}
	type group struct {
		colors []geom.Vec3
		box    geom.Box
	}
	newGroup := func(colors []geom.Vec3) group { return group{colors, extended(geom.EmptyBox(), colors)} }
	need := func(g group) float64 { return longestEdge(g.box) * math.Sqrt(float64(len(g.colors))) }
	groups := []group{newGroup(colors)}
	for len(groups) < count {
		slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(need(b), need(a)) })
		worst := groups[0]
		if need(worst) == 0 {
			break
		}
		axis, half := longestAxis(worst.box), len(worst.colors)/2
		slices.SortFunc(worst.colors, func(a, b geom.Vec3) int { return cmp.Compare(a[axis], b[axis]) })
		groups = append(groups[1:], newGroup(worst.colors[:half]), newGroup(worst.colors[half:]))
	}
	for _, g := range groups {
		var sum geom.Vec3
		for _, c := range g.colors {
			sum = sum.Add(c)
		}
		palette = append(palette, toRGBA(sum.Scale(1/float64(len(g.colors)))))
	}
	return palette
}

// dither is Bayer's pattern. Unlike diffused error, it stays still from frame to frame.
var dither = [4][4]int{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}

// Add appends a frame.
func (a *Animation) Add(picture *image.RGBA) {
	const dropped = 8 - channelBits
	frame, background := image.NewPaletted(picture.Rect, a.palette), a.palette[0].(color.RGBA)
	for i := range frame.Pix {
		x, y := i%frame.Stride, i/frame.Stride
		c := picture.RGBAAt(x, y)
		if c == background {
			continue
		}
		level := func(channel uint8) int { return min(max(int(channel)+dither[y%4][x%4]/2-4, 0), 255) >> dropped }
		r, g, b := level(c.R), level(c.G), level(c.B)
		known := &a.nearest[(r<<channelBits|g)<<channelBits|b]
		if *known == 0 {
			middle := func(level int) uint8 { return uint8(level<<dropped | 1<<(dropped-1)) }
			*known = uint16(1 + a.palette.Index(color.RGBA{middle(r), middle(g), middle(b), 255}))
		}
		frame.Pix[i] = uint8(*known - 1)
	}
	// Rounding the times, not the delays, keeps the whole as long as it should be.
	hundredths := func(frames int) int { return int(math.Round(100 * float64(frames) / a.fps)) }
	count := len(a.GIF.Image)
	a.GIF.Image, a.GIF.Delay = append(a.GIF.Image, frame), append(a.GIF.Delay, hundredths(count+1)-hundredths(count))
	a.GIF.Config = image.Config{ColorModel: a.palette, Width: frame.Rect.Dx(), Height: frame.Rect.Dy()}
}
