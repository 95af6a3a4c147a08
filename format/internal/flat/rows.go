// Package flat lays a cloud out as rows of named numbers, for the formats that store it so.
package flat

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// blockBytes of rows are written at once.
const blockBytes = 1 << 16

// Rules say what a format's rows can hold.
type Rules struct {
	// Normals names the three parts of a normal.
	Normals [3]string
	// NormalsLikePoints gives float64 points float64 normals.
	NormalsLikePoints bool
	// Regroups says that the format's reader calls Regroup.
	Regroups bool
	// WideIntegers allows integers of 64 bits.
	WideIntegers bool
	// PackColor stores colour as PCL's rgb, with separate channels after it only if 8 bits are too few.
	PackColor bool
	// Spell returns the nearest name that the format's header can hold.
	Spell func(name string) string
}

// Field is Count numbers of one type in every row.
type Field struct {
	Name  string
	Type  record.Type
	Count int

	data   []byte
	stride int
}

// Bytes returns the field's little-endian numbers in a row.
func (f *Field) Bytes(row int) []byte { return f.data[row*f.stride:][:f.Count*f.Type.Size()] }

// whole returns the field of all that an array has in each row.
func whole(name string, array geom.Array) Field {
	f := Field{Name: name, Type: record.ElementType(array.Data), Count: 1, data: record.Bytes(array.Data)}
	for _, length := range array.Shape[1:] {
		f.Count *= length
	}
	f.stride = f.Count * f.Type.Size()
	return f
}

// part returns the field of one of f's numbers.
func (f Field) part(name string, index int) Field {
	f.Name, f.Count, f.data = name, 1, f.data[min(index*f.Type.Size(), len(f.data)):]
	return f
}

// Rows is a cloud as a format will store it. It shares the cloud's memory where it can.
type Rows struct {
	Len    int
	Fields []Field
	// Losses names what the rules changed or left out.
	Losses []string

	rules Rules
	names Names
}

// Lay returns the rows of a valid cloud. Coordinates past the third follow as coordinate_3 and so on.
func (rules Rules) Lay(cloud *geom.Cloud) (*Rows, error) {
	if cloud.Dims() < 3 {
		return nil, errors.New("this format needs x, y and z, but the points have fewer coordinates; write .npy or .npz")
	}
	r := &Rows{Len: cloud.Len(), rules: rules, names: Names{IgnoreCase: true}}
	r.names.Reserve("rgb", "rgba", "_") // A reader would take these for a packed colour or for padding.
	points := whole("", cloud.Points)
	r.addParts(points, "x", "y", "z")
	if cloud.HasColor() {
		r.addColors(cloud.Colors)
	}
	normals := slices.IndexFunc(cloud.Attributes, IsNormals)
	if normals >= 0 {
		array := cloud.Attributes[normals].Array
		if singles, ok := array.Data.([]float32); ok && rules.NormalsLikePoints && points.Type == record.Float64 {
			array.Data = widen(singles)
		}
		r.addParts(whole("", array), rules.Normals[:]...)
	}
	for axis := 3; axis < cloud.Dims(); axis++ {
		r.Fields = append(r.Fields, points.part(r.names.Claim(fmt.Sprint("coordinate_", axis)), axis))
	}
	if cloud.Dims() > 3 {
		r.losef("%d coordinates (those after z are now attributes)", cloud.Dims())
	}
	for i, attribute := range cloud.Attributes {
		if i != normals {
			r.addAttribute(attribute)
		}
	}
	return r, nil
}

// IsNormals reports whether an attribute can go where a format keeps normals.
func IsNormals(a geom.NamedArray) bool {
	return a.Name == "normals" && slices.Equal(a.Shape[1:], []int{3}) && record.ElementType(a.Data).Kind() == 'f'
}

func (r *Rows) losef(format string, args ...any) {
	r.Losses = append(r.Losses, fmt.Sprintf(format, args...))
}

func (r *Rows) addParts(f Field, names ...string) {
	r.names.Reserve(names...)
	for i, name := range names {
		r.Fields = append(r.Fields, f.part(name, i))
	}
}

func (r *Rows) addAttribute(a geom.NamedArray) {
	f := r.storable(a)
	if f.Count == 0 {
		r.losef("the empty attribute %.60q", a.Name)
		return
	}
	if f.Name = r.names.Claim(r.rules.Spell(a.Name)); f.Name != a.Name {
		r.Losses = append(r.Losses, Renamed(a.Name, f.Name))
	}
	if f.Count == 1 {
		r.Fields = append(r.Fields, f)
		return
	}
	for i := range f.Count {
		r.Fields = append(r.Fields, f.part(r.names.Claim(partName(f.Name, i)), i))
	}
	if len(a.Shape) > 2 || !r.rules.Regroups {
		r.losef("the shape of %.60q (now %d columns)", a.Name, f.Count)
	}
}

// storable returns an attribute in the nearest type that the format has.
func (r *Rows) storable(a geom.NamedArray) Field {
	array, exact := a.Array, true
	if !r.rules.WideIntegers {
		switch values := a.Data.(type) {
		case []int64:
			array.Data, exact = narrow[int32](values)
		case []uint64:
			array.Data, exact = narrow[uint32](values)
		}
	}
	f := whole("", array)
	if f.Type == record.Bool {
		f.Type = record.Uint8
	}
	if was := record.ElementType(a.Data); !exact {
		r.losef("the last digits of %.60q (%v, now %v)", a.Name, was, f.Type)
	} else if was != f.Type {
		r.losef("the type of %.60q (%v, now %v with the same values)", a.Name, was, f.Type)
	}
	return f
}

func widen(singles []float32) []float64 {
	doubles := make([]float64, len(singles))
	for i, value := range singles {
		doubles[i] = float64(value)
	}
	return doubles
}

// narrow returns values as Half if they all fit, and otherwise as float64.
func narrow[Half int32 | uint32, Wide int64 | uint64](values []Wide) (data any, exact bool) {
	if halves, exact := cast[Half](values); exact {
		return halves, true
	}
	return cast[float64](values)
}

func cast[To int32 | uint32 | float64, From int64 | uint64](values []From) (converted []To, exact bool) {
	converted, exact = make([]To, len(values)), true
	for i, value := range values {
		converted[i] = To(value)
		// The largest integers round up to a float that no longer converts back in a defined way.
		exact = exact && From(converted[i]) == value && value+1 > value
	}
	return converted, exact
}

// WriteBinary writes the fields side by side, little-endian.
func (r *Rows) WriteBinary(w io.Writer) error {
	return WriteBlocks(w, r.Len, func(block []byte, row int) []byte {
		for i := range r.Fields {
			block = append(block, r.Fields[i].Bytes(row)...)
		}
		return block
	})
}

// WriteBlocks writes what appendRow gives for each of count rows.
func WriteBlocks(w io.Writer, count int, appendRow func(block []byte, row int) []byte) error {
	var block []byte
	for row := range count {
		if block = appendRow(block, row); len(block) >= blockBytes || row == count-1 {
			if _, err := w.Write(block); err != nil {
				return err
			}
			block = block[:0]
		}
	}
	return nil
}
