package laz

// predictor decodes one group of fields.
type predictor interface {
	// next turns the fields of one point into those of the following one.
	next(fields []byte)
}

// colorV1 is version 1 of red, green and blue.
type colorV1 struct {
	*decoder
	changes model
	bytes   corrector
}

func (c *colorV1) next(color []byte) {
	changed := c.symbol(&c.changes, 64)
	for i := range uint32(6) {
		if changed>>i&1 != 0 {
			color[i] += byte(c.correction(&c.bytes, 8, i))
		}
	}
}

// Where the channels lie in a colour, and the bit of its first symbol that says that they differ.
const red, green, blue, notGrey = 0, 2, 4, 1 << 6

// colorV2 is the colour from version 2 on. Low and high bytes go apart, and green and blue follow the change in red.
type colorV2 struct {
	*decoder
	changes model
	bytes   [6]model
}

func (c *colorV2) next(fields []byte) {
	color := (*[6]byte)(fields)
	changed, lastRed := c.symbol(&c.changes, 128), [2]byte(fields)
	for half := range 2 {
		if changed>>(red+half)&1 != 0 {
			color[red+half] += c.byte(&c.bytes[red+half])
		}
	}
	if changed&notGrey == 0 {
		color[green], color[green+1], color[blue], color[blue+1] = color[red], color[red+1], color[red], color[red+1]
		return
	}
	for half := range 2 {
		step, lastGreen := int(color[red+half])-int(lastRed[half]), int(color[green+half])
		if changed>>(green+half)&1 != 0 {
			color[green+half] = clampByte(lastGreen+step) + c.byte(&c.bytes[green+half])
		}
		if changed>>(blue+half)&1 != 0 {
			step = (step + int(color[green+half]) - lastGreen) / 2
			color[blue+half] = clampByte(int(color[blue+half])+step) + c.byte(&c.bytes[blue+half])
		}
	}
}

func clampByte(value int) byte { return byte(max(0, min(value, 255))) }

type infrared struct {
	*decoder
	changes model
	bytes   [2]model
}

func (n *infrared) next(field []byte) {
	changed := n.symbol(&n.changes, 4)
	for half := range 2 {
		if changed>>half&1 != 0 {
			field[half] += n.byte(&n.bytes[half])
		}
	}
}

// extraV1 is version 1 of the extra bytes.
type extraV1 struct {
	*decoder
	bytes corrector
}

func (e *extraV1) next(fields []byte) {
	for i := range fields {
		fields[i] += byte(e.correction(&e.bytes, 8, uint32(i)))
	}
}

// extraV2 is the extra bytes from version 2 on. A byte without a decoder never changes.
type extraV2 struct {
	decoders []*decoder
	bytes    []model
}

func newExtraV2(decoders []*decoder) predictor {
	return &extraV2{decoders, make([]model, len(decoders))}
}

func (e *extraV2) next(fields []byte) {
	for i, d := range e.decoders {
		if d != nil {
			fields[i] += d.byte(&e.bytes[i])
		}
	}
}

// wavePacket is the same in every version.
type wavePacket struct {
	*decoder
	index                          model
	moves                          [4]model
	move                           uint32
	gap                            int32
	gaps, size, location, gradient corrector
}

func (w *wavePacket) next(fields []byte) {
	const offsetAt, sizeAt, locationAt, gradientAt = 1, 9, 13, 17
	fields[0] = w.byte(&w.index)
	offset := le.Uint64(fields[offsetAt:])
	switch w.move = w.symbol(&w.moves[w.move], 4); w.move {
	case 1:
		offset += uint64(le.Uint32(fields[sizeAt:]))
	case 2:
		w.gap += w.correction(&w.gaps, 32, 0)
		offset += uint64(w.gap)
	case 3:
		offset = w.raw64()
	}
	le.PutUint64(fields[offsetAt:], offset)
	w.correct32(fields[sizeAt:], &w.size, 0)
	w.correct32(fields[locationAt:], &w.location, 0)
	for axis := range uint32(3) {
		w.correct32(fields[gradientAt+4*axis:], &w.gradient, axis)
	}
}
