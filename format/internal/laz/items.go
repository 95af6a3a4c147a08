package laz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The ways in which points are arranged.
const (
	oneStream = iota + 1
	chunksOfPoints
	chunksOfLayers
)

// The types of item.
const (
	extraItem = 0
	pointItem = iota + 5
	timeItem
	colorItem
	waveItem
	layeredPointItem
	layeredColorItem
	layeredInfraredItem // with the colour before it
	layeredWaveItem
	layeredExtraItem
)

const (
	colorBytes = 6
	// maxRecordBytes bounds memory, since each extra byte has models and a stream of its own.
	maxRecordBytes = 4096
)

// item is a group of fields that is compressed in one way.
type item struct{ Type, Size, Version uint16 }

var itemSizes = map[uint16]uint16{
	pointItem: legacyPointBytes, timeItem: 8, colorItem: colorBytes, waveItem: 29,
	layeredPointItem: layeredPointBytes, layeredColorItem: colorBytes, layeredInfraredItem: colorBytes + 2, layeredWaveItem: 29,
}

// formatItems lists each point format's items, without the extra bytes.
var formatItems = [][]uint16{
	{pointItem},
	{pointItem, timeItem},
	{pointItem, colorItem},
	{pointItem, timeItem, colorItem},
	{pointItem, timeItem, waveItem},
	{pointItem, timeItem, colorItem, waveItem},
	{layeredPointItem},
	{layeredPointItem, layeredColorItem},
	{layeredPointItem, layeredInfraredItem},
	{layeredPointItem, layeredWaveItem},
	{layeredPointItem, layeredInfraredItem, layeredWaveItem},
}

// itemsOf returns those of a record, with its extra bytes.
func itemsOf(format, recordBytes int, version uint16) (items []item) {
	extra := item{extraItem, uint16(recordBytes), version}
	if formatItems[format][0] == layeredPointItem {
		extra.Type = layeredExtraItem
	}
	for _, itemType := range formatItems[format] {
		items = append(items, item{itemType, itemSizes[itemType], version})
		extra.Size -= itemSizes[itemType]
	}
	if extra.Size > 0 {
		items = append(items, extra)
	}
	return items
}

// scheme is the start of the record that says how a file is compressed. The items follow it.
type scheme struct {
	Arrangement, Coder uint16
	// Major and Minor are the version of LASzip whose format this is.
	Major, Minor uint8
	_            [6]byte
	ChunkPoints  uint32
	// SpecialRecords and their place are -1 if there are none.
	SpecialRecords, SpecialRecordsAt int64
	Items                            uint16
}

var errScheme = errors.New("the LAZ record does not describe the header's point format; the file is damaged")

func (p *Points) readScheme(record io.Reader) error {
	if binary.Read(record, le, &p.scheme) != nil {
		return errScheme
	}
	p.items = make([]item, p.scheme.Items)
	if binary.Read(record, le, p.items) != nil {
		return errScheme
	}
	if p.scheme.ChunkPoints == 0 { // Some writers of COPC mean this.
		p.scheme.ChunkPoints = varyingChunks
	}
	const remedy = "unpack it with the program that wrote it"
	if p.scheme.Coder != 0 || p.scheme.Arrangement < oneStream || p.scheme.Arrangement > chunksOfLayers {
		return fmt.Errorf("LAZ compressor %d with coder %d is not supported; %s", p.scheme.Arrangement, p.scheme.Coder, remedy)
	}
	if p.RecordBytes > maxRecordBytes {
		return fmt.Errorf("a compressed point of %d bytes is past the limit of %d; %s", p.RecordBytes, maxRecordBytes, remedy)
	}
	oldest := uint16(1)
	if p.layered() {
		oldest = 3
	}
	want := itemsOf(p.Format, p.RecordBytes, oldest)
	p.items = slices.DeleteFunc(p.items, func(i item) bool { return i.Size == 0 }) // Some writers list extra bytes that are not there.
	if !slices.EqualFunc(p.items, want, func(a, b item) bool { return a.Type == b.Type && a.Size == b.Size }) {
		return errScheme
	}
	for _, item := range p.items {
		if item.Version < oldest || item.Version > oldest+1 || p.layered() != (item.Type >= layeredPointItem) {
			return fmt.Errorf("version %d of LAZ item %d is not supported with compressor %d; %s", item.Version, item.Type, p.scheme.Arrangement, remedy)
		}
	}
	return nil
}

func (p *Points) layered() bool { return p.scheme.Arrangement == chunksOfLayers }

// newPredictor serves the items of point formats 0 to 5, which share one stream.
func (i item) newPredictor(d *decoder) predictor {
	switch old := i.Version == 1; {
	case i.Type == pointItem && old:
		return &pointV1{legacyModels: legacyModels{decoder: d}}
	case i.Type == pointItem:
		return &pointV2{legacyModels: legacyModels{decoder: d}}
	case i.Type == timeItem && old:
		return &timeV1{timeModels: timeModels{decoder: d}}
	case i.Type == timeItem:
		return &timeV2{timeModels: timeModels{decoder: d}, unchanged: 1}
	case i.Type == colorItem && old:
		return &colorV1{decoder: d}
	case i.Type == colorItem:
		return &colorV2{decoder: d}
	case i.Type == waveItem:
		return &wavePacket{decoder: d}
	case old:
		return &extraV1{decoder: d}
	}
	return newExtraV2(slices.Repeat([]*decoder{d}, int(i.Size)))
}

// layerGroup is some fields of point formats 7 to 10 that follow the first 30 bytes, and the layers that hold them.
type layerGroup struct {
	bytes, layers int
	isColor       bool
	newPredictor  func(layers []*decoder) predictor
}

func (i item) layerGroups() []layerGroup {
	color := layerGroup{colorBytes, 1, true, func(d []*decoder) predictor { return &colorV2{decoder: d[0]} }}
	switch size := int(i.Size); i.Type {
	case layeredColorItem:
		return []layerGroup{color}
	case layeredInfraredItem:
		return []layerGroup{color, {size - colorBytes, 1, false, func(d []*decoder) predictor { return &infrared{decoder: d[0]} }}}
	case layeredWaveItem:
		return []layerGroup{{size, 1, false, func(d []*decoder) predictor { return &wavePacket{decoder: d[0]} }}}
	case layeredExtraItem:
		return []layerGroup{{size, size, false, newExtraV2}}
	}
	return nil
}

// countLayers counts those in a chunk of layers.
func countLayers(items []item) int {
	count := pointLayers
	for _, item := range items {
		for _, group := range item.layerGroups() {
			count += group.layers
		}
	}
	return count
}
