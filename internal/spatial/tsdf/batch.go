package tsdf

// A visit is a block and the frames of a batch that update it, as bits.
type visit struct {
	Block        Block
	Slot, Frames uint32
	_            [3]uint32 // fills two rows of the kernel's plan
}

// A batch is frames whose blocks have been added, and whose samples are updated in one pass.
type batch struct {
	views  []view
	visits []visit
	// marks has the frames of each slot, which plan gives to the visits.
	marks []uint32
	// copies are the images of frames that have outlasted their call.
	copies []byte
}

// spare returns the memory after the copies, for so many bytes more. They never take more than most.
func (b *batch) spare(size, most int) []byte {
	if len(b.copies)+size > cap(b.copies) {
		b.copies = append(make([]byte, 0, most), b.copies...)
	}
	return b.copies[len(b.copies):][:size]
}

// add takes frames with the strips of each. Their images follow the copies.
func (b *batch) add(v *Volume, frames []Frame, strips [][]strip) {
	b.marks = append(b.marks, make([]uint32, v.Len()-len(b.marks))...)
	word := len(b.copies) / 4
	for i := range frames {
		frame, bit := &frames[i], uint32(1)<<len(b.views)
		view := newView(v.Layout, frame)
		view.DepthStart, view.ColorStart = uint32(word), uint32(word+wordsFor(frame.depthBytes()))
		b.views, word = append(b.views, view), int(view.ColorStart)+wordsFor(frame.Color)
		for s := range strips[i] {
			for _, slot := range strips[i][s].slots {
				if b.marks[slot] == 0 {
					b.visits = append(b.visits, visit{Block: v.Blocks[slot], Slot: slot})
				}
				b.marks[slot] |= bit
			}
		}
	}
}

// plan returns the views and the visits of the frames so far.
func (b *batch) plan() ([]view, []visit) {
	for i := range b.visits {
		b.visits[i].Frames = b.marks[b.visits[i].Slot]
	}
	return b.views, b.visits
}

// empty keeps the memory.
func (b *batch) empty() {
	for i := range b.visits {
		b.marks[b.visits[i].Slot] = 0
	}
	b.views, b.visits, b.copies = b.views[:0], b.visits[:0], b.copies[:0]
}

func wordsFor(image []byte) int { return (len(image) + 3) / 4 }

// imagesOf returns the depths and colours of each frame in turn, each followed by what fills its last word.
func imagesOf(frames []Frame) (parts [][]byte) {
	var zeros [3]byte
	for i := range frames {
		depths, colors := frames[i].depthBytes(), frames[i].Color
		parts = append(parts, depths, zeros[:-len(depths)&3], colors, zeros[:-len(colors)&3])
	}
	return parts
}

// imageBytes returns the size of imagesOf.
func imageBytes(frames []Frame) (size int) {
	for i := range frames {
		size += 4 * (wordsFor(frames[i].depthBytes()) + wordsFor(frames[i].Color))
	}
	return size
}

// copyShare copies one of so many shares of a frame's images to their places in imagesOf.
func (f *Frame) copyShare(images []byte, share, shares int) {
	for _, image := range [][]byte{f.depthBytes(), f.Color} {
		start, end := len(image)*share/shares, len(image)*(share+1)/shares
		copy(images[start:], image[start:end])
		images = images[4*wordsFor(image):]
	}
}
