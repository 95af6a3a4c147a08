package rasterize

import (
	"context"
	"errors"
	"image"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// mostMissing is how many new pages one round can report.
const mostMissing = 1 << 13

// errNoRoom says that nothing of a block was added, since the GPU cannot hold the pages.
var errNoRoom = errors.New("no room for the raster")

// totalsOnGPU is one buffer of pages, which grows as they arrive.
type totalsOnGPU struct {
	buffer *gpu.Buffer
	// room is the number of pages in the buffer. Their bytes stay within mostBytes.
	room, mostBytes int
}

func newTotalsOnGPU(ctx context.Context, d *gpu.Device) (*totalsOnGPU, error) {
	_, kept, err := d.Room(ctx)
	// A block needs room too, and so does the old buffer while it grows. A kernel binds each buffer in segments.
	bound := int(d.Limits.BindingBytes) * max(1, int(d.Limits.StorageBindings)/2)
	return &totalsOnGPU{mostBytes: min(int(d.Usable()-kept)/3, bound, 4*device.MaxElements)}, err
}

func (t *totalsOnGPU) close() { t.buffer.Free() }

// fieldParams mirrors wgsl/lib/operand.wgsl.
type fieldParams struct{ Width, Component, Bytes, Kind, _, _, _, _ uint32 }

func (f field) onGPU(block *device.Cloud) (fieldParams, *gpu.Buffer) {
	column := block.Columns[f.array] // For a missing field that is the points, since a kernel needs some buffer.
	if f.width == 0 {
		return fieldParams{}, column.Buffer
	}
	return fieldParams{Width: uint32(f.width), Component: uint32(f.component), Bytes: uint32(column.Type.Size()), Kind: uint32(column.Type.Kind())}, column.Buffer
}

func (s *byteSet) onGPU() (words [12]uint32) {
	for i, isIn := range s {
		if isIn {
			words[i/32] |= 1 << (i % 32)
		}
	}
	return words
}

func (g *gathering) addGPU(ctx context.Context, block *device.Cloud) error {
	var tally Tally
	var grown totalsOnGPU
	if err := g.dev.GPU.Run(ctx, func(j *gpu.Job) (err error) {
		j.Stage("rasterize")
		places, values, counts := g.locateGPU(j, block)
		if tally, err = g.findPages(j, places, counts, block.Len); err != nil || tally.Used == 0 {
			grown = *g.onGPU
			return err
		}
		if grown, err = g.onGPU.grown(j, len(g.table.pages), g.pageBytes()); err != nil {
			return err
		}
		g.addPlaces(j, gpu.Arrays{"places": places, "values": values, "totals": grown.buffer}, block.Len)
		return nil
	}); err != nil {
		return err
	}
	if grown.buffer != g.onGPU.buffer {
		g.onGPU.close()
		*g.onGPU = grown
	}
	g.tally.add(tally)
	return nil
}

func (g *gathering) locateGPU(j *gpu.Job, block *device.Cloud) (places, values, counts *gpu.Buffer) {
	params := struct {
		Lattice
		Value              fieldParams
		Selector           SelectorParams
		NoData, ValueLimit float64
		Count, _, _, _     uint32
	}{Lattice: g.Lattice, NoData: g.noData, ValueLimit: g.valueLimit, Count: uint32(block.Len)}
	places, values, counts = j.Alloc(16*block.Len), j.Alloc(8*block.Len), j.Zeros(12)
	arrays := gpu.Arrays{"points": block.Columns[record.Points].Buffer, "places": places, "values": values, "counts": counts}
	params.Value, arrays["stored"] = g.value.onGPU(block)
	params.Selector = g.bind(block, arrays)
	j.Launch(locateKernel.With("DOUBLE", block.Double() != nil), gpu.Groups(block.Len, gpu.Threads), &params, arrays)
	return places, values, counts
}

// findPages numbers the cells of places. Points report the pages that are missing, until none is.
func (g *gathering) findPages(j *gpu.Job, places, counts *gpu.Buffer, rows int) (Tally, error) {
	counted, reported := make([]uint32, 3), make([]int32, 2+2*mostMissing)
	for {
		table, claims, missing := g.table.upload(j), j.Zeros(4*mostMissing), j.Zeros(4*len(reported))
		j.Launch(findKernel, gpu.Groups(rows, gpu.Threads), struct{ Count uint32 }{uint32(rows)},
			gpu.Arrays{"page_table": table, "places": places, "claims": claims, "missing": missing})
		if err := j.Read(gpu.Into(counted, counts), gpu.Into(reported, missing)); err != nil || reported[0] == 0 {
			return Tally{Used: int(counted[0]), Far: int(counted[1]), Huge: int(counted[2])}, err
		}
		j.Free(table, claims, missing)
		for i := range int(reported[0]) {
			if (len(g.table.pages)+1)*g.pageBytes() > g.onGPU.mostBytes {
				return Tally{}, errNoRoom
			}
			if _, err := g.addPage(image.Pt(int(reported[2+2*i]), int(reported[3+2*i]))); err != nil {
				return Tally{}, err
			}
		}
	}
}

// grown returns a buffer with room for so many pages, which the job keeps if it is a new one.
func (t totalsOnGPU) grown(j *gpu.Job, pages, pageBytes int) (totalsOnGPU, error) {
	if pages <= t.room {
		return t, nil
	}
	next := totalsOnGPU{room: min(max(pages+pages/8, 2*t.room), t.mostBytes/pageBytes), mostBytes: t.mostBytes}
	next.buffer = j.Zeros(next.room * pageBytes)
	if t.buffer != nil {
		j.Copy(next.buffer, 0, t.buffer, t.room*pageBytes)
	}
	j.Keep(next.buffer)
	err := j.Flush()
	if errors.Is(err, gpu.ErrTooLarge) {
		err = errNoRoom
	}
	return next, err
}

func (g *gathering) addPlaces(j *gpu.Job, arrays gpu.Arrays, rows int) {
	params := struct{ Count, Step, Words, Flips, IsDouble, FractionBits uint32 }{
		Count: uint32(rows), Words: uint32(g.words), Flips: uint32(g.flips()), FractionBits: uint32(g.fractionBits),
	}
	if g.isDouble {
		params.IsDouble = 1
	}
	// The steps of wgsl/rasterize/add.wgsl.
	const highWord, lowWord, count, sum = 0, 1, 2, 3
	steps := []uint32{highWord, lowWord}
	switch g.Statistic {
	case Count:
		steps = []uint32{count}
	case Mean:
		steps = []uint32{sum}
	default:
		steps = steps[:g.words]
	}
	for _, params.Step = range steps {
		j.Launch(addKernel, gpu.Groups(rows, gpu.Threads), params, arrays)
	}
}

// readPages lends use the totals of all pages, several at a time.
func (g *gathering) readPages(ctx context.Context, use func(first int, pages [][]uint32) error) error {
	const bytesAtOnce = 32 << 20
	size, all := g.pageBytes()/4, min(len(g.table.pages), g.onGPU.room)
	most := max(1, int(min(bytesAtOnce, g.dev.HostBudget()/8))/g.pageBytes())
	words := device.Reinterpret[uint32](memory.Large[uint64](min(most, all) * size / 2))
	for first := 0; first < all; first += most {
		pages := make([][]uint32, min(most, all-first))
		if err := g.dev.GPU.Run(ctx, func(j *gpu.Job) error {
			return j.Read(gpu.Into(words[:len(pages)*size], g.onGPU.buffer).From(first * size))
		}); err != nil {
			return err
		}
		for i := range pages {
			pages[i] = words[i*size:][:size]
		}
		if err := use(first, pages); err != nil {
			return err
		}
	}
	return nil
}

func (g *gathering) moveToHost(ctx context.Context) error {
	for range g.table.pages {
		if err := g.makeHostPage(); err != nil {
			return err
		}
	}
	err := g.readPages(ctx, func(first int, pages [][]uint32) error {
		parallel.Do(len(pages), func(i int) { copy(g.onHost.pages[first+i], pages[i]) })
		return nil
	})
	g.onGPU.close()
	g.onGPU = nil
	return err
}
