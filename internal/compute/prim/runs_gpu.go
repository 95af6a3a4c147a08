package prim

import (
	"cmp"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	runsTile  = 16 * gpu.Threads
	mostSpans = 4096
)

// Word is one uint32 of a buffer: a number that the device knows, and the host may not.
type Word struct {
	Buffer *gpu.Buffer
	At     int
}

// Into is the readback of the word and of those after it.
func (w Word) Into(dst []uint32) gpu.Readback { return gpu.Into(dst, w.Buffer).From(w.At) }

// Runs are the stretches of equal keys in a sorted array. Void keys are in none.
type Runs struct {
	// Starts has Len+1 words: where each run starts, then End.
	Starts   *gpu.Buffer
	Len, End int
	// Totals holds 0, Len and End on the device.
	Totals *gpu.Buffer
}

// FindRuns finds the runs of sorted keys, disregarding their lowest ignoredBits. It waits for the device, to learn
// how many there are.
func FindRuns(j *gpu.Job, keys Keys, ignoredBits int) (Runs, error) {
	marks := MarkRuns(j, keys, ignoredBits)
	if err := marks.Count(j); err != nil {
		return Runs{}, err
	}
	runs := marks.List(j)
	j.Free(runs.Totals)
	return Runs{Starts: runs.Starts, Len: runs.Len, End: runs.End}, nil
}

// Spans mirrors wgsl/lib/sort_plan.wgsl.
type Spans struct{ Count, TilesEach, Tiles, _ uint32 }

// Marks are runs that are still to be listed.
type Marks struct {
	// Len and End are those of the runs. Until they are counted, they are only upper bounds.
	Len, End int
	Spans    Spans

	marks, counts *gpu.Buffer
}

// MarkRuns is the first step of FindRuns.
func MarkRuns(j *gpu.Job, keys Keys, ignoredBits int) *Marks {
	j.Stage("runs")
	tiles := gpu.Groups(keys.Len+1, runsTile)
	each := gpu.Groups(tiles, mostSpans)
	spans := gpu.Groups(tiles, each)
	m := &Marks{
		Len: keys.Len, End: keys.Len, Spans: Spans{Count: uint32(spans), TilesEach: uint32(each), Tiles: uint32(tiles)},
		marks: j.Alloc(4 * gpu.Threads * tiles), counts: j.Alloc(4 * (spans + 1)),
	}
	j.Launch(runsMarkKernel.With("WIDE", keys.Wide()).Loaded(each), spans,
		[]uint32{m.Spans.Count, m.Spans.TilesEach, m.Spans.Tiles, 0, uint32(keys.Len), 1<<ignoredBits - 1, uint32(keys.kept.At), nextPlace},
		gpu.Arrays{"low": keys.Low, "high": keys.High, "kept": cmp.Or(keys.kept.Buffer, keys.Low), "marks": m.marks, "counts": m.counts})
	return m
}

// Count waits for the device, to make Len and End exact.
func (m *Marks) Count(j *gpu.Job) error {
	words, err := j.ReadWords(m.counts, 0, int(m.Spans.Count)+1)
	m.Len, m.End = 0, int(words[m.Spans.Count])
	for _, count := range words[:m.Spans.Count] {
		m.Len += int(count)
	}
	return err
}

// List uses up the marks.
func (m *Marks) List(j *gpu.Job) Runs { return m.ListWith(j, runsListKernel, &m.Spans, gpu.Arrays{}) }

// ListWith is List by a kernel that includes wgsl/lib/runs_list.wgsl, and does more with its own arrays.
func (m *Marks) ListWith(j *gpu.Job, kernel gpu.Kernel, params any, arrays gpu.Arrays) Runs {
	runs := Runs{Starts: j.Alloc(4 * (m.Len + 1)), Len: m.Len, End: m.End, Totals: j.Alloc(3 * 4)}
	arrays["marks"], arrays["counts"], arrays["starts"], arrays["totals"] = m.marks, m.counts, runs.Starts, runs.Totals
	j.Launch(kernel.Loaded(int(m.Spans.TilesEach)), int(m.Spans.Count), params, arrays)
	j.Free(m.marks, m.counts)
	return runs
}
