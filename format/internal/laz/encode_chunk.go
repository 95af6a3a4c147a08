package laz

import "slices"

// fieldEncoder encodes one group of fields, given those of the last point.
type fieldEncoder func(last, fields []byte)

// newFieldEncoder takes the item's encoder for each of its bytes if it is the extra bytes, and else its only one.
func newFieldEncoder(itemType uint16, encoders []*encoder) fieldEncoder {
	switch e := encoders[0]; itemType {
	case pointItem:
		point := new(pointV2)
		return func(last, fields []byte) { point.encode(e, last, fields) }
	case timeItem:
		time := &timeV2{unchanged: 1}
		return func(last, fields []byte) { time.encode(e, last, fields) }
	case colorItem, layeredColorItem:
		color := new(colorV2)
		return func(last, fields []byte) { color.encode(e, last, fields) }
	case layeredInfraredItem:
		level := new(infrared)
		return func(last, fields []byte) { level.encode(e, last, fields) }
	}
	extra := &extraV2{bytes: make([]model, len(encoders))}
	return func(last, fields []byte) { extra.encode(encoders, last, fields) }
}

// announced is a predictor that is told the coming fields and encodes them, so that a follower serves both directions.
type announced struct {
	encode fieldEncoder
	coming []byte
}

func (a *announced) next(fields []byte) {
	a.encode(fields, a.coming)
	copy(fields, a.coming)
}

// chunkEncoder compresses one chunk after another, in the same storage.
type chunkEncoder struct {
	items       []item
	recordBytes int
	// rows holds at least one record, and encode turns them into out.
	rows, out []byte
	encoders  []encoder
}

func (c *chunkEncoder) encode() {
	c.out = append(c.out[:0], c.rows[:c.recordBytes]...)
	if c.items[0].Type == layeredPointItem {
		c.encodeLayers()
	} else {
		c.encodeStream()
	}
}

func (c *chunkEncoder) encodeStream() {
	e, size := c.encoders[0].start(), c.recordBytes
	parts := make([]fieldEncoder, len(c.items))
	for i, item := range c.items {
		parts[i] = newFieldEncoder(item.Type, slices.Repeat([]*encoder{e}, int(item.Size)))
	}
	for at := size; at < len(c.rows); {
		for i, encode := range parts {
			encode(c.rows[at-size:], c.rows[at:])
			at += int(c.items[i].Size)
		}
	}
	c.out = append(c.out, e.finish()...)
}

// varyingBits returns a record, and padding, with the bits set that are not the same in all rows.
func (c *chunkEncoder) varyingBits() []byte {
	size := c.recordBytes
	varying := make([]byte, size+8)
	for at := 0; at < size; at += 8 {
		word := min(at, size-8)
		first, differences := le.Uint64(c.rows[word:]), uint64(0)
		for i := word; i < len(c.rows); i += size {
			differences |= first ^ le.Uint64(c.rows[i:])
		}
		le.PutUint64(varying[word:], differences)
	}
	return varying
}

func (c *chunkEncoder) encodeLayers() {
	size, varying := c.recordBytes, c.varyingBits()
	var layers []*encoder
	addLayer := func(isNeeded bool) {
		if layers = append(layers, nil); isNeeded {
			layers[len(layers)-1] = c.encoders[len(layers)-1].start()
		}
	}
	for layer := range pointLayers {
		field, isOptional := layerBits[layer]
		addLayer(!isOptional || le.Uint64(varying[field.at:])&field.mask != 0)
	}
	point, record := new(layeredPoint), slices.Clone(c.rows[:size])
	point.tune(channelOf(record), record)

	var followers []*follower
	at := layeredPointBytes
	for _, item := range c.items {
		for _, group := range item.layerGroups() {
			for field := range slices.Chunk(varying[at:at+group.bytes], group.bytes/group.layers) {
				addLayer(slices.Max(field) != 0)
			}
			encoders, coming, itemType := layers[len(layers)-group.layers:], record[at:at+group.bytes], item.Type
			if group.isColor {
				itemType = layeredColorItem
			}
			if slices.Max(varying[at:at+group.bytes]) != 0 {
				f := &follower{at: at, version: item.Version, newPredictor: func() predictor { return &announced{newFieldEncoder(itemType, encoders), coming} }}
				f.start(point.channel, coming)
				followers = append(followers, f)
			}
			at += group.bytes
		}
	}
	for rows := c.rows[size:]; len(rows) > 0; rows = rows[size:] {
		switched := point.encode((*[pointLayers]*encoder)(layers), rows)
		if len(followers) > 0 {
			copy(record, rows)
		}
		for _, f := range followers {
			f.next(record, point.channel, switched)
		}
	}
	c.appendLayers(layers)
}

func (c *chunkEncoder) appendLayers(layers []*encoder) {
	c.out = le.AppendUint32(c.out, uint32(len(c.rows)/c.recordBytes))
	streams := make([][]byte, len(layers))
	for i, e := range layers {
		if e != nil {
			streams[i] = e.finish()
		}
		c.out = le.AppendUint32(c.out, uint32(len(streams[i])))
	}
	for _, stream := range streams {
		c.out = append(c.out, stream...)
	}
}
