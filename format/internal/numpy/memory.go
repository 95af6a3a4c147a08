package numpy

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Borrow returns an archive of arrays that are in memory. What is read from it may share their values.
func Borrow(arrays []geom.NamedArray) (*Archive, error) {
	z := &Archive{members: map[string]func() (*array, error){}}
	for _, a := range arrays {
		if a.Name == "" || z.has(a.Name) {
			return nil, errors.New("each of several arrays needs a name of its own")
		}
		z.names, z.members[a.Name] = append(z.names, a.Name), func() (*array, error) { return borrow(a.Array) }
	}
	return z, nil
}

// BorrowPoints is OpenPoints for an array in memory.
func BorrowPoints(points geom.Array) (*table.Table, error) {
	a, err := borrow(points)
	if err != nil {
		return nil, err
	}
	c, err := newCloud(a)
	if err != nil {
		return nil, err
	}
	return c.Table, nil
}

func borrow(values geom.Array) (*array, error) {
	if err := values.Validate(); err != nil {
		return nil, err
	}
	open := func() (io.Reader, error) { return bytes.NewReader(record.Bytes(values.Data)), nil }
	return &array{open: open, borrowed: values.Data, value: record.ElementType(values.Data), shape: slices.Clip(values.Shape)}, nil
}

// borrowedParts is a Table.Parts. Only an array whose no-data marks are restored is copied.
func (c *cloud) borrowedParts() ([][]byte, error) {
	parts := make([][]byte, len(c.arrays))
	for part, a := range c.arrays {
		parts[part] = record.Bytes(a.borrowed)
		if m := c.markings[part]; m != nil {
			stored := table.FillFrom(bytes.NewReader(parts[part]))
			parts[part] = make([]byte, c.Rows*c.Strides[part])
			if err := m.fill(stored)(parts[part]); err != nil {
				return nil, err
			}
		}
	}
	return parts, nil
}

// ReadAll returns every array as it is stored.
func (z *Archive) ReadAll() (arrays []geom.NamedArray, err error) {
	for _, name := range z.names {
		a, err := z.array(name)
		if err != nil {
			return nil, inArray(name, err)
		}
		whole, err := a.whole()
		if err != nil {
			return nil, inArray(name, err)
		}
		arrays = append(arrays, geom.NamedArray{Name: name, Array: whole})
	}
	return arrays, nil
}

// withZeros gives values to each array that has none.
func withZeros(arrays []geom.NamedArray, err error) ([]geom.NamedArray, error) {
	for i, a := range arrays {
		if len(record.Bytes(a.Data)) == 0 {
			arrays[i].Data = record.ElementType(a.Data).Make(a.Rows() * record.Width(a.Shape))
		}
	}
	return arrays, err
}
