package picture

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/trace"
)

// paintCPU fills the colours and depths of a band's kept pixels.
func (s *shot) paintCPU(ctx context.Context, b band, colors []uint8, depths []float32) error {
	if s.query.Light != nil {
		return s.paintWithShadows(ctx, b, colors, depths)
	}
	background := trace.Narrow(s.background)
	return s.middle.Each(ctx, b.first, b.kept, func(i int, hit *trace.PixelHit) {
		switch depths[i] = hit.T; {
		case !IsHit(hit.T):
			setPixel(colors, i, background)
		case s.mode == Shaded:
			point := s.lighting.shade(hit)
			develop(colors, i, s.lighting.expose(&point, 1, 1), 1)
		default:
			setPixel(colors, i, trace.Narrow(s.mapColor(hit)))
		}
	})
}

func (s *shot) paintWithShadows(ctx context.Context, b band, colors []uint8, depths []float32) error {
	grainy := lightMap{s.view.layout(b), make([]texel, b.count)}
	var points []shadedPoint
	if !s.antialiased {
		points = make([]shadedPoint, b.count)
	}
	if err := s.middle.Each(ctx, b.first, b.count, func(i int, hit *trace.PixelHit) {
		grainy.texels[i] = texel{hit.T, hit.Normal, hit.Sun, hit.Sky}
		if points != nil && IsHit(hit.T) {
			points[i] = s.lighting.shade(hit)
		}
	}); err != nil {
		return err
	}
	light, err := grainy.blurred(ctx)
	if err != nil {
		return err
	}
	film, err := s.exposeSubpixels(ctx, b, light)
	if err != nil {
		return err
	}
	background := trace.Narrow(s.background)
	return parallel.For(ctx, b.kept, pixelsPerBlock, func(_, first, end int) {
		for i := first; i < end; i++ {
			own := &light.texels[i]
			switch depths[i] = own.depth; {
			case s.antialiased:
				develop(colors, i, film[i], len(s.subpixels))
			case IsHit(own.depth):
				develop(colors, i, s.lighting.expose(&points[i], own.sun, own.sky), 1)
			default:
				setPixel(colors, i, background)
			}
		}
	})
}

// exposeSubpixels returns the sum of each pixel's samples in linear light, or nil without anti-aliasing.
func (s *shot) exposeSubpixels(ctx context.Context, b band, light *lightMap) ([][3]float32, error) {
	if !s.antialiased {
		return nil, nil
	}
	film, background := make([][3]float32, b.kept), s.linearBackground()
	for _, cast := range s.subpixels {
		if err := cast.Each(ctx, b.first, b.kept, func(i int, hit *trace.PixelHit) {
			color := background
			if IsHit(hit.T) {
				point := s.lighting.shade(hit)
				sun, sky := light.at(i, hit.T, &hit.Normal)
				color = s.lighting.expose(&point, sun, sky)
			}
			for c := range color {
				film[i][c] += color[c]
			}
		}); err != nil {
			return nil, err
		}
	}
	return film, nil
}

// develop sets pixel i to the mean of some samples, from their sum in linear light.
func develop(colors []uint8, i int, sum [3]float32, samples int) {
	share := 1 / float32(samples)
	setPixel(colors, i, [3]float32{sqrt(sum[0] * share), sqrt(sum[1] * share), sqrt(sum[2] * share)})
}

func setPixel(colors []uint8, i int, c [3]float32) {
	*(*[4]uint8)(colors[4*i:]) = [4]uint8{toByte(c[0]), toByte(c[1]), toByte(c[2]), 255}
}
