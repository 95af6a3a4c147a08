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

// portion is the points of a chunk that are wanted.
type portion struct {
	chunk
	from, to int
}

// chunkDecoder decodes a portion a batch at a time.
type chunkDecoder struct {
	*Points
	portion
	// done counts the points so far, and ends is what it will be when the open chunk has been decoded.
	done, ends int
	// record holds the latest point, and next replaces it.
	record   []byte
	next     func()
	decoders []*decoder
}

// decode fills rows with the next points.
func (c *chunkDecoder) decode(rows []byte) error {
	for len(rows) > 0 {
		if c.done < c.ends {
			c.next()
		} else if err := c.open(); err != nil {
			return err
		}
		if c.done++; c.done == c.ends {
			if err := c.close(); err != nil {
				return err
			}
		}
		if c.done > c.from {
			rows = rows[copy(rows, c.record):]
		}
	}
	return c.each((*decoder).check)
}

func (c *chunkDecoder) each(check func(*decoder) error) error {
	for _, d := range c.decoders {
		if err := check(d); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunkDecoder) skip(bytes int64) { c.at, c.bytes = c.at+bytes, c.bytes-bytes }

func (c *chunkDecoder) open() error {
	size, points := c.RecordBytes, c.points-c.done
	if c.layered() {
		size += 4 + 4*countLayers(c.items)
	}
	if c.unlisted {
		points = min(points, int(c.scheme.ChunkPoints))
	}
	if int64(size) > c.bytes {
		return errDamaged
	}
	start := make([]byte, size)
	if err := table.FillFrom(io.NewSectionReader(c.File, c.at, c.bytes))(start); err != nil {
		return err
	}
	c.skip(int64(size))
	c.record, c.ends, c.decoders = start[:c.RecordBytes], c.done+points, nil
	rest := io.NewSectionReader(c.File, c.at, c.bytes)
	switch {
	case c.layered() && int(le.Uint32(start[c.RecordBytes:])) != points:
		return errCount
	case c.layered():
		return c.openLayers(start[c.RecordBytes+4:], rest, points)
	}
	c.openStream(rest)
	return nil
}

// close checks that a chunk ended where it should. LAZ has no checksum, but damage rarely ends on the right byte.
func (c *chunkDecoder) close() error {
	check := (*decoder).finish
	if !c.layered() {
		check = (*decoder).check
		c.skip(c.decoders[0].used())
	}
	switch err := c.each(check); {
	case err != nil || c.done < c.points || c.scheme.Arrangement == oneStream:
		return err
	case c.unlisted:
		var start tableStart
		if err := c.read(c.at, &start); err != nil || start == (tableStart{Chunks: uint32((c.points-1)/int(c.scheme.ChunkPoints) + 1)}) {
			return err
		}
	case c.bytes == 0:
		return nil
	}
	return errDamaged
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

func (c *chunkDecoder) openLayers(sizes []byte, layers *io.SectionReader, points int) error {
	var end int64
	take := func(count int, wanted bool) []*decoder {
		taken := make([]*decoder, count)
		for i := range taken {
			size := int64(le.Uint32(sizes))
			if wanted && size > 0 && points > 1 && end+size <= layers.Size() {
				taken[i] = newDecoder(io.NewSectionReader(layers, end, size))
				c.decoders = append(c.decoders, taken[i])
			}
			sizes, end = sizes[4:], end+size
		}
		return taken
	}
	point := new(layeredPoint)
	for layer := range point.layers {
		point.layers[layer] = take(1, layer <= zLayer || layer == flagsLayer || !c.SkipAttributes)[0]
	}
	point.tune(channelOf(c.record), c.record)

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
	c.skip(end)
	if end > layers.Size() || (point.layers[xyLayer] == nil && points > 1) {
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
