package census

import (
	"io"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// tally is one core's share of a census.
type tally struct {
	extent record.Extent
	// cover is nil if the coordinates are left out.
	cover   *cover
	columns []column

	records []byte
	decoded *geom.Cloud
}

func newTally(schema *geom.Cloud, counted []int, hasPoints bool) *tally {
	t := &tally{decoded: record.Make(schema, 0)}
	if hasPoints {
		t.cover = newCover()
	}
	for i, attribute := range schema.Attributes {
		t.columns = append(t.columns, newColumn(attribute, slices.Contains(counted, i)))
	}
	return t
}

func (t *tally) merge(other *tally) {
	t.extent.Add(other.extent)
	if t.cover != nil {
		t.cover.merge(other.cover)
	}
	for i, column := range t.columns {
		column.merge(other.columns[i])
	}
}

func (t *tally) addCloud(cloud *geom.Cloud) {
	t.addPoints(cloud)
	for i, column := range t.columns {
		column.add(cloud.Attributes[i].Data)
	}
}

func (t *tally) addPoints(cloud *geom.Cloud) {
	if t.cover == nil {
		return
	}
	t.extent.Add(record.ExtentOf(cloud))
	switch values := cloud.Points.Data.(type) {
	case []float32:
		addToCover(t.cover, values, cloud.Dims())
	case []float64:
		addToCover(t.cover, values, cloud.Dims())
	}
}

// recordPlan says which attributes are decoded. The others are bytes or bit fields, as most of LAS's are, and one
// histogram of a stored byte serves all that share it.
type recordPlan struct {
	decoded *record.Layout
	// inByte has those others' slots by their offset, and isInByte marks their attributes.
	inByte   map[int][]record.Slot
	isInByte []bool
}

func planFor(layout *record.Layout, schema *geom.Cloud, hasPoints bool) recordPlan {
	plan := recordPlan{&record.Layout{Stride: layout.Stride}, map[int][]record.Slot{}, make([]bool, len(schema.Attributes))}
	arrays := record.Arrays(schema)
	for _, s := range layout.Slots {
		switch array := arrays[s.Array]; {
		case s.Array == record.Colors, s.Array == record.Points && !hasPoints:
		case s.Type == record.Uint8 && record.ElementType(array.Data) == record.Uint8 && record.Width(array.Shape) == 1:
			plan.inByte[s.Offset], plan.isInByte[s.Array-record.FirstAttribute] = append(plan.inByte[s.Offset], s), true
		default:
			plan.decoded.Slots = append(plan.decoded.Slots, s)
		}
	}
	return plan
}

func (t *tally) addRecords(stored io.ReaderAt, plan recordPlan, start, end int) error {
	rows, stride := end-start, plan.decoded.Stride
	t.records = slices.Grow(t.records[:0], rows*stride)[:rows*stride]
	if _, err := stored.ReadAt(t.records, int64(start)*int64(stride)); err != nil {
		return err
	}
	for offset, slots := range plan.inByte {
		t.addBytes(histogram(t.records[offset:], stride), slots)
	}
	if t.decoded.Len() < rows {
		t.decoded = record.Make(t.decoded, rows)
	}
	cloud := t.decoded
	if cloud.Len() > rows {
		cloud = record.Cut(cloud, 0, rows)
	}
	plan.decoded.Decode(record.Arrays(cloud), 0, t.records)
	t.addPoints(cloud)
	for i, column := range t.columns {
		if !plan.isInByte[i] {
			column.add(cloud.Attributes[i].Data)
		}
	}
	return nil
}

func (t *tally) addBytes(counts [256]int, slots []record.Slot) {
	for _, s := range slots {
		column := t.columns[s.Array-record.FirstAttribute].(*columnOf[uint8])
		for stored, count := range &counts {
			if value := uint8(stored); count > 0 && s.Mask != 0 {
				column.addRepeated(value&s.Mask>>bits.TrailingZeros8(s.Mask), count)
			} else if count > 0 {
				column.addRepeated(value, count)
			}
		}
	}
}

// histogram counts every step-th byte. Neighbours are often equal, so they go to separate counters and need not wait.
func histogram(data []byte, step int) (counts [256]int) {
	var lanes [4][256]uint32
	at := 0
	for ; at+3*step < len(data); at += 4 * step {
		lanes[0][data[at]]++
		lanes[1][data[at+step]]++
		lanes[2][data[at+2*step]]++
		lanes[3][data[at+3*step]]++
	}
	for ; at < len(data); at += step {
		lanes[0][data[at]]++
	}
	for value := range counts {
		counts[value] = int(lanes[0][value] + lanes[1][value] + lanes[2][value] + lanes[3][value])
	}
	return counts
}
