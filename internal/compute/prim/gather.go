package prim

import "github.com/voxcast/voxcast/internal/compute/gpu"

// Gather copies rows of Width words: row Rows[i] of Source becomes row i of the result.
type Gather struct {
	Source, Rows *gpu.Buffer
	Len, Width   int
	// If Tags is set, only the rows i with Tags[i] == Tag are written.
	Tags *gpu.Buffer
	Tag  uint32
}

// Into records the gather.
func (g Gather) Into(j *gpu.Job, result *gpu.Buffer) {
	words := g.Len * g.Width
	j.Launch(gatherKernel.With("TAGGED", g.Tags != nil), gpu.Groups(words, gpu.Threads),
		[]uint32{uint32(words), uint32(g.Width), g.Tag},
		gpu.Arrays{"source": g.Source, "rows": g.Rows, "tags": g.Tags, "gathered": result})
}

// Filled returns a new buffer of n equal words.
func Filled(j *gpu.Job, n int, word uint32) *gpu.Buffer {
	vectors := gpu.Groups(n, 4)
	filled := j.Alloc(16 * vectors)
	j.Launch(fillKernel, gpu.Groups(vectors, gpu.Threads), []uint32{uint32(vectors), word}, gpu.Arrays{"filled": filled})
	return filled
}
