package tsdf

import (
	"context"
	"runtime"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// A strip is some rows of a frame, which one core looks at.
type strip struct {
	extent
	isListed bool
	// found are its blocks. The volume has some of them in slots, and lacks the others.
	found   Directory
	slots   []uint32
	missing []Block
}

// A strip is worth a core of its own, as so many of a burst's usual calls are.
const callsInStrip = 4

// stripsPerFrame gives every core a share of a short batch.
func stripsPerFrame(frames int) int { return min(12, parallel.Blocks(runtime.GOMAXPROCS(0), frames)) }

// find returns the strips of each frame, which last until the next call, and leaves the volume as it is. The cores
// also fill copies with the images, unless that is nil.
func (v *Volume) find(ctx context.Context, frames []Frame, copies []byte) ([][]strip, error) {
	perFrame := stripsPerFrame(len(frames))
	v.strips = append(v.strips, make([]strip, max(0, len(frames)*perFrame-len(v.strips)))...)
	strips, bands := v.strips[:len(frames)*perFrame], make([]band, len(frames))
	for i := range frames {
		bands[i] = newBand(v.Layout, &frames[i])
	}
	spread := parallel.Do
	if copies != nil { // No work on the device lies between one such call and the next.
		parallel.Rouse(callsInStrip * len(strips))
		spread = parallel.Burst
	}
	spread(len(strips), func(i int) {
		s, b := &strips[i], &bands[i/perFrame]
		if copies != nil {
			b.copyShare(copies[imageBytes(frames[:i/perFrame]):], i%perFrame, perFrame)
		}
		first, end := b.strip(i%perFrame, perFrame)
		s.extent = b.extent(first, end)
		if s.isListed = s.area <= float64(v.capacity) && s.reach < MaxBlock && ctx.Err() == nil; s.isListed {
			s.list(v, b, first, end)
		}
	})
	byFrame := slices.Collect(slices.Chunk(strips, perFrame))
	if err := v.checkExtents(ctx, byFrame); err != nil || !slices.ContainsFunc(strips, func(s strip) bool { return !s.isListed }) {
		return byFrame, err
	}
	return byFrame, parallel.For(ctx, len(strips), 1, func(i, _, _ int) {
		if s, b := &strips[i], &bands[i/perFrame]; !s.isListed {
			first, end := b.strip(i%perFrame, perFrame)
			s.list(v, b, first, end)
		}
	})
}

func (s *strip) list(v *Volume, b *band, firstRow, endRow int) {
	s.found.empty()
	b.addBlocks(&s.found, firstRow, endRow)
	slots, missing := s.slots[:0], s.missing[:0]
	for _, block := range s.found.Blocks {
		if slot := v.Find(block); slot >= 0 {
			slots = append(slots, uint32(slot))
		} else {
			missing = append(missing, block)
		}
	}
	s.slots, s.missing = slots, missing
}

// checkExtents refuses frames that have too many blocks even to list.
func (v *Volume) checkExtents(ctx context.Context, frames [][]strip) error {
	var widest, reach float64
	for _, strips := range frames {
		area := 0.0
		for i := range strips {
			if area += strips[i].area; strips[i].area > 0 {
				reach = max(reach, strips[i].reach)
			}
		}
		widest = max(widest, area)
	}
	if !(widest <= float64(v.capacity)) {
		most, err := v.MostBlocks(ctx, int(min(widest, MaxBlocks)))
		if err != nil {
			return err
		}
		if !(widest <= float64(most)) {
			return &TooLarge{widest, most, v.Layout}
		}
	}
	if !(reach < MaxBlock) {
		return v.tooWide(reach)
	}
	return nil
}

// addMissing adds the blocks that the strips of some frames miss, and gives them their slots.
func (v *Volume) addMissing(ctx context.Context, frames [][]strip) error {
	missing := make([][]Block, len(frames))
	for frame, strips := range frames {
		for i := range strips {
			missing[frame] = append(missing[frame], strips[i].missing...)
		}
	}
	if err := v.addGroups(ctx, missing); err != nil {
		return err
	}
	for _, strips := range frames {
		for i := range strips {
			for _, block := range strips[i].missing {
				strips[i].slots = append(strips[i].slots, uint32(v.Find(block)))
			}
		}
	}
	return nil
}
