package laz

import (
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
)

// chunk is a run of points that can be decoded without the others. The first is stored as it is.
type chunk struct {
	at, bytes int64
	points    int
}

// chunkDecoder decodes a chunk a batch at a time.
type chunkDecoder struct {
	*Points
	chunk
	done int
	// record holds the latest point, and next replaces it.
	record   []byte
	next     func()
	decoders []*decoder
}

// decode fills rows with the next points.
func (c *chunkDecoder) decode(rows []byte) error {
	for ; len(rows) > 0; rows = rows[copy(rows, c.record):] {
		if c.done > 0 {
			c.next()
		} else if err := c.open(); err != nil {
			return err
		}
		c.done++
	}
	check := (*decoder).check
	if c.done == c.points && c.scheme.Arrangement != oneStream { // Only a chunk's end is recorded.
		check = (*decoder).finish
	}
	for _, d := range c.decoders {
		if err := check(d); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunkDecoder) open() error {
	size := c.RecordBytes
	if c.layered() {
		size += 4 + 4*c.layers()
	}
	if int64(size) > c.bytes {
		return errDamaged
	}
	start := make([]byte, size)
	if err := table.FillFrom(io.NewSectionReader(c.File, c.at, c.bytes))(start); err != nil {
		return err
	}
	c.record = start[:c.RecordBytes]
	rest := io.NewSectionReader(c.File, c.at+int64(size), c.bytes-int64(size))
	switch {
	case c.layered() && int(le.Uint32(start[c.RecordBytes:])) != c.points:
		return errCount
	case c.layered():
		return c.openLayers(start[c.RecordBytes+4:], rest)
	}
	c.openStream(rest)
	return nil
}

func (c *chunkDecoder) openStream(stream *io.SectionReader) {
	type part struct {
		predictor
		fields []byte
	}
	var parts []part
	d, rest := newDecoder(stream), c.record
	for _, item := range c.items {
		parts, rest = append(parts, part{item.newPredictor(d), rest[:item.Size]}), rest[item.Size:]
	}
	c.decoders = []*decoder{d}
	c.next = func() {
		for _, part := range parts {
			part.next(part.fields)
		}
	}
}

func (c *chunkDecoder) openLayers(sizes []byte, layers *io.SectionReader) error {
	var end int64
	take := func(count int, wanted bool) []*decoder {
		taken := make([]*decoder, count)
		for i := range taken {
			size := int64(le.Uint32(sizes))
			if wanted && size > 0 && c.points > 1 && end+size <= layers.Size() {
				taken[i] = newDecoder(io.NewSectionReader(layers, end, size))
				c.decoders = append(c.decoders, taken[i])
			}
			sizes, end = sizes[4:], end+size
		}
		return taken
	}
	const positionLayers = zLayer + 1
	point := &layeredPoint{layers: [pointLayers]*decoder(append(take(positionLayers, true), take(pointLayers-positionLayers, !c.SkipAttributes)...))}
	point.tune(uint32(c.record[flagsAt]&channelBits>>4), c.record)

	var followers []*follower
	at := layeredPointBytes
	for _, item := range c.items {
		for _, group := range item.layerGroups() {
			decoders := take(group.layers, group.isColor || !c.SkipAttributes)
			if slices.ContainsFunc(decoders, func(d *decoder) bool { return d != nil }) {
				f := &follower{at: at, version: item.Version, newPredictor: func() predictor { return group.newPredictor(decoders) }}
				f.start(point.channel, c.record[at:at+group.bytes])
				followers = append(followers, f)
			}
			at += group.bytes
		}
	}
	if end != layers.Size() || (point.layers[xyLayer] == nil && c.points > 1) {
		return errDamaged
	}
	c.next = func() {
		switched := point.next(c.record)
		for _, f := range followers {
			f.next(c.record, point.channel, switched)
		}
	}
	return nil
}
