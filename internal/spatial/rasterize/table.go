package rasterize

import (
	"image"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// pageTable numbers pages in the order of their arrival. It is a hash table that a GPU can read too, and in which all
// cores may look while one of them adds.
type pageTable struct {
	slots atomic.Pointer[[]slot]
	pages []image.Point
}

// A slot's number is that of its page plus one, and 0 while it is free.
type slot struct {
	x, y   int32
	number atomic.Int32
	_      int32
}

const noPage = -1

// firstSlot is that of wgsl/lib/raster.wgsl. Its factors are 2^32 over the plastic number and its square, which spread
// the pages of a box so evenly that they hardly ever share a slot.
func firstSlot(x, y int32, slots int) int {
	return int(uint64(uint32(x)*0xc13fa9a9+uint32(y)*0x91e10da5) * uint64(slots) >> 32)
}

// current returns the slots, of which there are a power of two. They may lack pages that are added later.
func (t *pageTable) current() []slot {
	if held := t.slots.Load(); held != nil {
		return *held
	}
	return noSlots
}

var noSlots = make([]slot, 2)

func (t *pageTable) find(page image.Point) int {
	slots, x, y := t.current(), int32(page.X), int32(page.Y)
	for at := firstSlot(x, y, len(slots)); ; at++ {
		s := &slots[at&(len(slots)-1)]
		if number := s.number.Load(); number == 0 || s.x == x && s.y == y {
			return int(number) - 1
		}
	}
}

// findAtOnce looks only in a page's first slot, where it nearly always is.
func findAtOnce(slots []slot, page image.Point) int {
	x, y := int32(page.X), int32(page.Y)
	s := &slots[firstSlot(x, y, len(slots))]
	if number := s.number.Load(); number != 0 && s.x == x && s.y == y {
		return int(number) - 1
	}
	return noPage
}

// add numbers a page that is not in the table.
func (t *pageTable) add(page image.Point) int {
	t.pages = append(t.pages, page)
	slots, first := t.current(), len(t.pages)-1
	if 4*len(t.pages) > len(slots) {
		slots, first = make([]slot, max(1024, 2*len(slots))), 0
	}
	for number := first; number < len(t.pages); number++ {
		x, y := int32(t.pages[number].X), int32(t.pages[number].Y)
		at := firstSlot(x, y, len(slots))
		for slots[at].number.Load() != 0 {
			at = (at + 1) & (len(slots) - 1)
		}
		slots[at].x, slots[at].y = x, y
		slots[at].number.Store(int32(number + 1))
	}
	t.slots.Store(&slots)
	return len(t.pages) - 1
}

// upload returns page_table of wgsl/lib/raster_pages.wgsl.
func (t *pageTable) upload(j *gpu.Job) *gpu.Buffer {
	slots := t.current()
	return gpu.Upload(j, []int32{int32(len(slots)), 0, 0, 0}, device.Reinterpret[int32](slots))
}
