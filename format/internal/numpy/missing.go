package numpy

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// checkedValues are read at a time.
const checkedValues = 1 << 16

// marking gives an array of floats the type that it had before it was saved, with its no-data mark for NaN.
type marking struct {
	*array
	to   record.Type
	mark []byte
}

// markingOf returns nil if an array is to be read as it is, as when it has since got values that its old type cannot hold.
func markingOf(a *array, own attributeMetadata) (*marking, error) {
	if own.NoData == nil || (a.value != record.Float32 && a.value != record.Float64) {
		return nil, nil
	}
	m := &marking{array: a, to: a.value}
	if was := record.TypeNamed(own.Type); was.IsInteger() {
		m.to = was
	}
	if m.mark = m.to.Store(float64(*own.NoData)); m.mark == nil {
		return nil, nil
	}
	if m.to == a.value {
		return m, nil
	}
	r, err := a.values()
	if err != nil {
		return nil, err
	}
	least, end := m.to.Range()
	for left := a.count(); left > 0; left -= checkedValues {
		values, err := m.next(table.FillFrom(r), min(left, checkedValues))
		if err != nil || slices.ContainsFunc(values, func(v float64) bool { return v < least || v >= end || math.Abs(v-math.Trunc(v)) > 0 }) {
			return nil, err
		}
	}
	return m, nil
}

func (m *marking) next(stored table.Fill, count int) ([]float64, error) {
	packed, values := make([]byte, count*m.value.Size()), make([]float64, count)
	if err := stored(packed); err != nil {
		return nil, err
	}
	record.Column{Type: m.value, BigEndian: m.bigEndian}.Decode(values, 0, 1, packed, m.value.Size(), count)
	return values, nil
}

// fill turns the Fill of the stored values into that of the marked ones.
func (m *marking) fill(stored table.Fill) table.Fill {
	return func(rows []byte) error {
		values, err := m.next(stored, len(rows)/len(m.mark))
		if err != nil {
			return err
		}
		typed := m.to.Make(len(values))
		record.Column{Type: record.Float64}.Decode(typed, 0, 1, record.Bytes(values), record.Float64.Size(), len(values))
		copy(rows, record.Bytes(typed))
		for i, value := range values {
			if math.IsNaN(value) {
				copy(rows[i*len(m.mark):], m.mark)
			}
		}
		return nil
	}
}

// restoreMarks undoes what a writer did to the attributes that have no-data marks.
func (c *cloud) restoreMarks(attributes map[string]attributeMetadata) error {
	c.markings = map[int]*marking{}
	for i, field := range c.Attributes {
		part := field.Columns[0].Part
		m, err := markingOf(c.arrays[part], attributes[field.Name])
		if err != nil {
			return inArray(field.Name, err)
		}
		if m != nil {
			c.markings[part], c.Strides[part] = m, len(field.Columns)*m.to.Size()
			c.Attributes[i].Columns = record.Column{Type: m.to, Part: part}.Repeat(len(field.Columns))
		}
	}
	return nil
}
