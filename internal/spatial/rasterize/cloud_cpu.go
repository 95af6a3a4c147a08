package rasterize

import (
	"bytes"
	"context"
	"image"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"unsafe"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// taskRows is how many points a core takes at a time.
	taskRows   = 1 << 12
	mostOwners = 32
	// placesAtOnce stay in the nearest cache with their points.
	placesAtOnce = 1 << 8
)

// totalsOnHost needs no atomics. The cores first find the points' cells, and sort them by the owner of the cell's row.
// Then each owner adds its own.
type totalsOnHost struct {
	pages [][]uint32
	slabs slabs[uint64]
	// adding guards the pages and the table.
	adding sync.Mutex
	tasks  []task
}

// task is the scratch memory for some rows of a block.
type task struct {
	byOwner         [][]entry
	values, numbers []float64
	isUsed          []bool
	tally           Tally
}

// entry is a point that is used. Its cell is numbered through all pages, and its offsets have east in the low half.
type entry struct {
	cell, offsets uint32
	value         float64
}

func (g *gathering) addCPU(ctx context.Context, block *geom.Cloud) error {
	owners := 1 << bits.Len(uint(min(mostOwners, runtime.GOMAXPROCS(0))-1))
	h, arrays := &g.onHost, record.Arrays(block)
	batchRows := 16 * taskRows * owners
	for first := 0; first < block.Len(); first += batchRows {
		rows := min(batchRows, block.Len()-first)
		for len(h.tasks) < parallel.Blocks(rows, taskRows) {
			h.tasks = append(h.tasks, task{})
		}
		tasks := h.tasks[:parallel.Blocks(rows, taskRows)]
		if err := parallel.Try(ctx, rows, taskRows, func(i, start, end int) error {
			return g.locate(&tasks[i], arrays, first+start, first+end, owners)
		}); err != nil {
			return err
		}
		parallel.Do(owners, func(owner int) {
			for i := range tasks {
				g.addEntries(tasks[i].byOwner[owner])
			}
		})
		for _, t := range tasks {
			g.tally.add(t.tally)
		}
	}
	return nil
}

func (t *Tally) add(other Tally) {
	t.Used, t.Far, t.Huge = t.Used+other.Used, t.Far+other.Far, t.Huge+other.Huge
}

func (g *gathering) locate(t *task, arrays []geom.Array, start, end, owners int) error {
	if len(t.byOwner) != owners {
		t.byOwner = make([][]entry, owners)
	}
	t.selectRows(&g.selection, arrays, start, end-start)
	var values []float64
	if g.value.array != record.Points {
		t.values = g.value.read(arrays, t.values, start, end-start)
		values = t.values
	}
	if points, ok := arrays[record.Points].Data.([]float64); ok {
		return locatePoints(g, t, points[3*start:3*end], values)
	}
	return locatePoints(g, t, arrays[record.Points].Data.([]float32)[3*start:3*end], values)
}

func (t *task) selectRows(s *selection, arrays []geom.Array, start, rows int) {
	t.isUsed = parallel.Reuse(t.isUsed, rows)
	fill(t.isUsed, true)
	t.keep(arrays, s.class, &s.usedClasses, start)
	t.keep(arrays, s.withheld, &s.usedFlags, start)
}

// keep leaves out the rows whose field is not in a set. A field that is missing counts as 0.
func (t *task) keep(arrays []geom.Array, f field, used *byteSet, start int) {
	isUsed := t.isUsed
	if f.width == 0 {
		if !used[0] {
			clear(isUsed)
		}
	} else if stored, ok := arrays[f.array].Data.([]uint8); ok {
		marks, allowed := device.Reinterpret[uint8](isUsed), device.Reinterpret[uint8](used[:])[:256]
		if stored = stored[start:][:len(marks)]; len(stored) > 0 && used[stored[0]] && bytes.Equal(stored[1:], stored[:len(stored)-1]) {
			return // All are the same, as flags nearly always are.
		}
		for i, number := range stored {
			marks[i] &= allowed[number]
		}
	} else {
		t.numbers = f.read(arrays, t.numbers, start, len(isUsed))
		for i, number := range t.numbers {
			isUsed[i] = isUsed[i] && used[byteOf(number)]
		}
	}
}

func (f field) read(arrays []geom.Array, previous []float64, start, rows int) []float64 {
	numbers, data := parallel.Reuse(previous, rows), arrays[f.array].Data
	stored := record.ElementType(data)
	stride := f.width * stored.Size()
	record.Column{Type: stored, Offset: f.component * stored.Size()}.Decode(numbers, 0, 1, record.Bytes(data)[start*stride:], stride, rows)
	return numbers
}

// locatePoints takes z for the value if values is nil.
func locatePoints[P float32 | float64](g *gathering, t *task, points []P, values []float64) error {
	noData, valueLimit, slots := g.noData, g.valueLimit, g.table.current()
	var byOwner [mostOwners][]entry // On the heap, their lengths would share cache lines with another core's.
	lastOwner := len(t.byOwner) - 1
	for owner, entries := range t.byOwner {
		byOwner[owner] = entries[:0]
	}
	t.tally = Tally{}
	var room [placesAtOnce]Place
	for first := 0; first < len(t.isUsed); first += len(room) {
		isUsed := t.isUsed[first:min(first+len(room), len(t.isUsed))]
		places, points := room[:len(isUsed)], points[3*first:]
		Places(&g.Lattice, places, points)
		for i, place := range places {
			if !isUsed[i] {
				continue
			}
			value := float64(points[3*i+2])
			if values != nil {
				z := value
				if value = values[first+i]; isMarked(value, noData) || !isFinite(z) {
					continue
				}
			}
			if place.East == nowhere || !(value < valueLimit && value > -valueLimit) {
				t.tally.leaveOut(float64(points[3*i]), float64(points[3*i+1]), value, place)
				continue
			}
			cell := place.Cell()
			number := findAtOnce(slots, pageOf(cell))
			if number == noPage {
				var err error
				if number, err = g.hostPage(pageOf(cell)); err != nil {
					return err
				}
			}
			own := &byOwner[cell.Y&lastOwner&(mostOwners-1)]
			*own = append(*own, entry{uint32(number*PageCells + withinPage(cell)), uint32(uint16(place.East)) | uint32(place.North)<<offsetBits, value})
		}
	}
	for owner := range t.byOwner {
		t.byOwner[owner], t.tally.Used = byOwner[owner], t.tally.Used+len(byOwner[owner])
	}
	return nil
}

func (t *Tally) leaveOut(x, y, value float64, place Place) {
	if isCounted := isFinite(x) && isFinite(y) && isFinite(value); isCounted && place.East != nowhere {
		t.Huge++
	} else if isCounted {
		t.Far++
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// hostPage returns the number of a page, and adds it unless another core just has.
func (g *gathering) hostPage(page image.Point) (int, error) {
	if number := g.table.find(page); number != noPage {
		return number, nil
	}
	h := &g.onHost
	h.adding.Lock()
	defer h.adding.Unlock()
	if number := g.table.find(page); number != noPage {
		return number, nil
	}
	if err := g.makeHostPage(); err != nil {
		return noPage, err
	}
	return g.addPage(page)
}

func (g *gathering) makeHostPage() error {
	h := &g.onHost
	if err := checkRoom(g.dev, len(h.pages), g.pageBytes()); err != nil {
		return err
	}
	// Pages start at different places, or a row of cells across them would fall into the same few sets of a cache.
	skipped := len(h.pages) % 8 * 64
	h.pages = append(h.pages, device.Reinterpret[uint32](h.slabs.take(skipped + g.pageBytes()/8)[skipped:]))
	return nil
}

func (g *gathering) addEntries(entries []entry) {
	const countWord = 4
	pages, flips := g.onHost.pages, g.flips()
	pairsOf := func(e entry) []uint64 {
		return device.Reinterpret[uint64](pages[e.cell/PageCells][int(e.cell%PageCells)*g.words:][:g.words])
	}
	pairOf := func(e entry) *uint64 { return (*uint64)(unsafe.Pointer(&pages[e.cell/PageCells][e.cell%PageCells*2])) }
	switch {
	case g.Statistic == Count:
		for _, e := range entries {
			pages[e.cell/PageCells][e.cell%PageCells]++
		}
	case g.Statistic == Mean:
		for _, e := range entries { // In so short a loop the processor waits for many cells at once.
			pages[e.cell/PageCells][int(e.cell%PageCells)*g.words+countWord]++
		}
		for _, e := range entries {
			cell := pairsOf(e)
			low, high := inUnits(e.value, g.fractionBits)
			addWide(cell, low, high)
			if g.Offsets {
				addWide(cell[2:], uint64(uint16(e.offsets))<<32, uint64(e.offsets&0xffff0000))
			}
		}
	case g.isDouble:
		for _, e := range entries {
			cell := pairOf(e)
			*cell = max(*cell, doubleOrdinal(e.value)^flips)
		}
	case g.Offsets:
		for _, e := range entries {
			cell := pairOf(e)
			*cell = max(*cell, uint64(singleOrdinal(float32(e.value))^uint32(flips))<<32|uint64(e.offsets))
		}
	default:
		for _, e := range entries {
			cell := &pages[e.cell/PageCells][e.cell%PageCells]
			*cell = max(*cell, singleOrdinal(float32(e.value))^uint32(flips))
		}
	}
}

func addWide(sum []uint64, low, high uint64) {
	var carry uint64
	sum[0], carry = bits.Add64(sum[0], low, 0)
	sum[1] += high + carry
}
