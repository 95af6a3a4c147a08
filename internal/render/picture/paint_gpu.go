package picture

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/trace"
)

// mapParams mirrors Params in wgsl/picture/paint_map.wgsl.
type mapParams struct {
	Background         [3]float32
	Count, Mode, Stops uint32
	Middle, Scale      float32
	Ramp               [8][4]float32
}

// shadedParams mirrors Params in wgsl/picture/paint_shaded.wgsl.
type shadedParams struct {
	Band                           bandLayout
	Up                             [3]float32
	Exposure                       float32
	Sun                            [3]float32
	Sunlight                       float32
	Background                     [3]float32
	Sample, Samples, Lit, Metering uint32
}

// paintGPU fills the colours and depths of a band's kept pixels. Nothing else leaves the device.
func (s *shot) paintGPU(j *gpu.Job, b band, colors []uint8, depths []float32) error {
	hits, pixels := s.middle.Record(j, b.first, b.count), j.Alloc(4*b.count)
	j.Stage("paint")
	if s.mode == Shaded {
		s.recordShading(j, b, hits, pixels)
	} else {
		s.recordMap(j, b, hits, pixels)
	}
	words := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(colors))), b.kept)
	return cmp.Or(gpu.Download(j, words, pixels), gpu.Download(j, depths, hits["t_hit"]))
}

func (s *shot) recordMap(j *gpu.Job, b band, hits gpu.Arrays, pixels *gpu.Buffer) {
	params := mapParams{Background: trace.Narrow(s.background), Count: uint32(b.count), Middle: float32((s.near + s.far) / 2)}
	if s.far > s.near {
		params.Scale = float32(1 / (s.far - s.near))
	}
	colors := depthRamp
	switch s.mode {
	case Normal:
		params.Mode = 1
	case ID:
		params.Mode, colors = 2, idRamp
	}
	params.Stops = uint32(len(colors))
	for i, color := range colors {
		*(*[3]float32)(params.Ramp[i][:]) = trace.Narrow(color)
	}
	hits["pixels"] = pixels
	j.Launch(paintMapKernel, gpu.Groups(b.count, gpu.Threads), &params, hits.For(paintMapKernel))
}

func (s *shot) recordShading(j *gpu.Job, b band, middle gpu.Arrays, pixels *gpu.Buffer) {
	l, workgroups := s.lighting, gpu.Groups(b.count, gpu.Threads)
	params := shadedParams{
		Band: s.view.layout(b), Up: trace.Narrow(l.up), Sun: trace.Narrow(l.sun), Background: s.linearBackground(),
		Exposure: float32(l.exposure), Sunlight: float32(l.sunlight), Samples: uint32(max(1, len(s.subpixels))),
	}
	if l.metering {
		params.Metering = 1
	}
	lightMap, film := j.Alloc(0), j.Alloc(0)
	if s.query.Light != nil {
		lightMap, params.Lit = s.recordLightMap(j, b, middle), 1
	}
	paint := func(hits gpu.Arrays) {
		arrays := gpu.Arrays{"light_map": lightMap, "film": film, "pixels": pixels, "smooth_normals": hits["normals"]}
		maps.Copy(arrays, hits)
		j.Stage("paint")
		j.Launch(paintShadedKernel, workgroups, &params, arrays.For(paintShadedKernel))
		params.Sample++
	}
	if !s.antialiased {
		paint(middle)
		return
	}
	film = j.Alloc(16 * b.count)
	for _, cast := range s.subpixels {
		hits := cast.Record(j, b.first, b.count)
		paint(hits)
		j.Free(slices.Collect(maps.Values(hits))...)
	}
}

func (s *shot) recordLightMap(j *gpu.Job, b band, hits gpu.Arrays) *gpu.Buffer {
	samples, arrays := s.query.Light.Samples, maps.Clone(hits)
	arrays["light_map"] = j.Alloc(16 * b.count)
	j.Launch(lightBlurKernel, gpu.Groups(b.count, gpu.Threads), &struct {
		Band                   bandLayout
		SunSamples, SkySamples float32
	}{s.view.layout(b), float32(trace.SunSamples(samples)), float32(samples)}, arrays.For(lightBlurKernel))
	return arrays["light_map"]
}
