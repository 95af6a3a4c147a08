package icp

import (
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

const (
	matchBytes, sumsBytes = 32, 128
	// mostStride is that of wgsl/icp/match.wgsl.
	mostStride = 32
)

// recordGPU records all steps of a stage, and returns what reads its tracks back. Those that have settled cost nothing more.
func (p *problem) recordGPU(j *gpu.Job, s *stage, queries *gpu.Buffer) gpu.Readback {
	words, groups := device.Reinterpret[uint32](s.tracks), len(s.tracks)*gpu.Groups(int(s.Count), gpu.Threads)
	arrays := gpu.Arrays{
		"tracks": gpu.Upload(j, words), "queries": queries, "normals": p.normals.Buffer,
		"matches": j.Alloc(groups * gpu.Threads * matchBytes), "partial": j.Alloc(groups * sumsBytes),
	}
	// Words are recorded several times as fast as a struct is.
	level := device.Reinterpret[uint32]([]level{s.level})
	with := func(more ...[]uint32) []uint32 { return slices.Concat(append([][]uint32{level}, more...)...) }
	match, matchArrays, firstParams, laterParams := matchKernel, gpu.Arrays(nil), []uint32(nil), []uint32(nil)
	stride := 1
	if s.isOnMesh() {
		shift := narrow(p.centre.Sub(p.mesh.Origin).Scale(p.mesh.Scale))
		match, matchArrays = p.mesh.Kernel(matchMeshKernel), p.mesh.With(arrays).For(matchMeshKernel)
		firstParams = with(device.Reinterpret[uint32](append(shift[:], float32(p.size*p.mesh.Scale))), []uint32{p.mesh.Root()})
		laterParams = firstParams
	} else {
		tree := p.index.Tree()
		shape := device.Reinterpret[uint32]([]neighbors.Shape{tree.Shape})
		stride = max(1, min(mostStride, p.dev.GPU.Width()/groups))
		matchArrays, firstParams, laterParams = tree.With(arrays).For(matchKernel), with(shape, []uint32{0, uint32(stride)}), with(shape, []uint32{1, uint32(stride)})
	}
	sumArrays, stepArrays, stepParams := arrays.For(sumKernel), arrays.For(stepKernel), with([]uint32{uint32(s.steps)})
	for params, left := firstParams, max(s.steps, 1); left > 0; params, left = laterParams, left-1 {
		j.Stage("match")
		j.Launch(match, groups*stride, params, matchArrays)
		j.Stage("sum")
		j.Launch(sumKernel, groups, level, sumArrays)
		j.Stage("step")
		j.Launch(stepKernel, len(s.tracks), stepParams, stepArrays)
	}
	return gpu.Into(words, arrays["tracks"])
}
