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

// pageHash is page_hash in wgsl/lib/raster.wgsl.
func pageHash(x, y int32) uint32 {
	mixed := uint32(x)*0x9e3779b1 + uint32(y)*0x85ebca6b
	return mixed ^ mixed>>15
}

func (t *pageTable) find(page image.Point) int {
	held := t.slots.Load()
	if held == nil {
		return noPage
	}
	slots, x, y := *held, int32(page.X), int32(page.Y)
	for at := pageHash(x, y); ; at++ {
		s := &slots[at&uint32(len(slots)-1)]
		if number := s.number.Load(); number == 0 || s.x == x && s.y == y {
			return int(number) - 1
		}
	}
}

// add numbers a page that is not in the table.
func (t *pageTable) add(page image.Point) int {
	t.pages = append(t.pages, page)
	held, first := t.slots.Load(), len(t.pages)-1
	if held == nil || 4*len(t.pages) > len(*held) {
		held, first = new(make([]slot, 8*max(1, first))), 0
	}
	for number := first; number < len(t.pages); number++ {
		slots, x, y := *held, int32(t.pages[number].X), int32(t.pages[number].Y)
		at := pageHash(x, y)
		for slots[at&uint32(len(slots)-1)].number.Load() != 0 {
			at++
		}
		s := &slots[at&uint32(len(slots)-1)]
		s.x, s.y = x, y
		s.number.Store(int32(number + 1))
	}
	t.slots.Store(held)
	return len(t.pages) - 1
}

// upload returns page_table of wgsl/lib/raster_pages.wgsl.
func (t *pageTable) upload(j *gpu.Job) *gpu.Buffer {
	slots := make([]slot, 1)
	if held := t.slots.Load(); held != nil {
		slots = *held
	}
	return gpu.Upload(j, []int32{int32(len(slots) - 1), 0, 0, 0}, device.Reinterpret[int32](slots))
}
