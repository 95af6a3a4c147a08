// Package flat lays a cloud out as rows of named numbers, for the formats that store it so.
package flat

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Rules say what a format's rows can hold.
type Rules struct {
	// Normals names the three parts of a normal.
	Normals [3]string
	// Coordinates, if set, is the type of the points and their normals, which are rounded to it.
	Coordinates record.Type
	// Regroups says that the format's reader calls Regroup.
	Regroups bool
	// Text allows attributes of words.
	Text bool
	// WideIntegers allows integers of 64 bits.
	WideIntegers bool
	// Color is how the format's usual readers want colours.
	Color ColorForm
	// Spell returns the nearest name that the format's header can hold.
	Spell func(name string) string
}

// Field is one little-endian number in every row.
type Field struct {
	Name   string
	Type   record.Type
	Offset int
	// TextBytes, if set, makes the field so many bytes of words.
	TextBytes int
}

// Rows is a plan for the rows alone. The format adds what stands around them.
type Rows struct {
	output.Plan
	Fields []Field

	rules Rules
	names Names
	// The trials and the brightest colour are those of all points if complete is set, and else of the first.
	complete  bool
	schema    *geom.Cloud
	trials    output.Trials
	brightest float32
}

// Lay plans the rows of a cloud. Coordinates past the third follow as coordinate_3 and so on.
func (rules Rules) Lay(in output.Input) (*Rows, error) {
	cloud := in.Schema
	if cloud.Dims() < 3 {
		return nil, errors.New("this format needs x, y and z, but the points have fewer coordinates; write .npy or .npz")
	}
	r := &Rows{Plan: output.Plan{Layout: &record.Layout{}}, rules: rules, names: Names{IgnoreCase: true}, complete: in.Complete, schema: cloud}
	if err := r.survey(in); err != nil {
		return nil, err
	}
	r.names.Reserve("rgb", "rgba", "_") // A reader would take these for a packed colour or for padding.
	points := record.SlotOf(record.Points, cloud.Points)
	if rules.Coordinates != 0 {
		points.Type, points.Rounds = rules.Coordinates, true
	}
	r.addParts(points, "x", "y", "z")
	if cloud.HasColor() {
		r.addColors()
	}
	normals := slices.IndexFunc(cloud.Attributes, IsNormals)
	if normals >= 0 {
		s := record.SlotOf(record.FirstAttribute+normals, cloud.Attributes[normals].Array)
		if was := s.Type; rules.Coordinates != 0 {
			if s.Type = rules.Coordinates; s.Type.Size() < was.Size() && !r.trials.Holds(s) {
				s.Rounds = true
				r.losef("the last digits of the normals (%v, now %v)", was, s.Type)
			}
		}
		r.watchMarks(s, cloud.Attributes[normals])
		r.addParts(s, rules.Normals[:]...)
	}
	for axis := 3; axis < cloud.Dims(); axis++ {
		r.addPart(points, axis, r.names.Claim(fmt.Sprint("coordinate_", axis)))
	}
	if cloud.Dims() > 3 {
		r.losef("%d coordinates (those after z are now attributes)", cloud.Dims())
	}
	for i, a := range cloud.Attributes {
		if i != normals {
			r.addAttribute(record.FirstAttribute+i, a)
		}
	}
	return r, nil
}

// survey looks at the values, if any choice depends on them.
func (r *Rows) survey(in output.Input) (err error) {
	if r.Missing, err = output.FindMissing(in); err != nil {
		return err
	}
	if in.Schema.HasColor() {
		for _, d := range depths {
			r.trials.Add(d.slot)
		}
	}
	for i, a := range in.Schema.Attributes {
		own := record.SlotOf(record.FirstAttribute+i, a.Array)
		for _, s := range r.standIns(own) {
			r.trials.Add(s)
		}
		if IsNormals(a) && own.Type == record.Float64 && r.rules.Coordinates == record.Float32 {
			own.Type = record.Float32
			r.trials.Add(own)
		}
	}
	if r.trials.IsEmpty() {
		return nil
	}
	return in.Values(func(piece *geom.Cloud) {
		r.trials.Look(piece)
		r.findBrightest(piece)
	})
}

// IsNormals reports whether an attribute can go where a format keeps normals.
func IsNormals(a geom.NamedArray) bool {
	return attribute.Same(a.Name, "normals") && slices.Equal(a.Shape[1:], []int{3}) && record.ElementType(a.Data).Kind() == 'f'
}

func (r *Rows) losef(format string, args ...any) {
	r.Lost = append(r.Lost, fmt.Sprintf(format, args...))
}

// addPart adds the field of one of a slot's numbers.
func (r *Rows) addPart(s record.Slot, component int, name string) {
	s.Component, s.Count, s.Offset = component, 1, r.Layout.Stride
	r.Layout.Add(s)
	r.Layout.Stride += s.Type.Size()
	r.Fields = append(r.Fields, Field{Name: name, Type: s.Type, Offset: s.Offset})
}

func (r *Rows) addParts(s record.Slot, names ...string) {
	r.names.Reserve(names...)
	for i, name := range names {
		r.addPart(s, i, name)
	}
}

// watchMarks has NaN stand for an attribute's missing values, in the floats that are added next.
func (r *Rows) watchMarks(s record.Slot, a geom.NamedArray) {
	if a.NoData != nil {
		s.Offset = r.Layout.Stride
		r.Missing.Add(s, *a.NoData)
	}
}

func (r *Rows) addAttribute(array int, a geom.NamedArray) {
	if attribute.IsText(a) && !r.rules.Text {
		r.Lost = append(r.Lost, output.LostText(a))
		return
	}
	s, isMarked := r.Missing.AsFloats(record.SlotOf(array, a.Array), a)
	if isMarked {
		r.watchMarks(s, a)
	} else if s = r.storable(s, a.Name); a.NoData != nil {
		r.Lost = append(r.Lost, output.LostMark(a))
	}
	if s.Count == 0 {
		r.losef("the empty attribute %.60q", a.Name)
		return
	}
	name := r.names.Claim(r.rules.Spell(a.Name))
	if name != a.Name {
		r.Lost = append(r.Lost, Renamed(a.Name, name))
	}
	if s.Offset = r.Layout.Stride; attribute.IsText(a) {
		r.Layout.Add(s)
		r.Layout.Stride += s.Count
		r.Fields = append(r.Fields, Field{Name: name, Type: s.Type, Offset: s.Offset, TextBytes: s.Count})
		return
	}
	if s.Count == 1 {
		r.addPart(s, 0, name)
		return
	}
	for i := range s.Count {
		r.addPart(s, i, r.names.Claim(PartName(name, i)))
	}
	if len(a.Shape) > 2 || !r.rules.Regroups {
		r.losef("the shape of %.60q (now %d columns)", a.Name, s.Count)
	}
}

// standIns lists the slots, best first, that may serve for one of integers that are too wide for the format.
func (r *Rows) standIns(s record.Slot) []record.Slot {
	if r.rules.WideIntegers || !s.Type.IsInteger() || s.Type.Size() < 8 || s.Count == 0 {
		return nil
	}
	half, double := s, s
	half.Type, double.Type = record.TypeOf(s.Type.Kind(), 4), record.Float64
	return []record.Slot{half, double}
}

// storable returns an attribute's slot in the nearest type that the format has.
func (r *Rows) storable(s record.Slot, name string) record.Slot {
	was := s.Type
	if was == record.Bool {
		s.Type = record.Uint8
	}
	for _, s = range r.standIns(s) {
		if s.Rounds = !r.trials.Holds(s); !s.Rounds {
			break
		}
	}
	if s.Rounds {
		r.losef("the last digits of %.60q (%v, now %v)", name, was, s.Type)
	} else if was != s.Type {
		r.losef("the type of %.60q (%v, now %v with the same values)", name, was, s.Type)
	}
	return s
}
