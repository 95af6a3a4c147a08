package e57

import (
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// scanIndex names the attribute that tells a file's scans apart.
const scanIndex = "scan_index"

// layout is a row with room for the fields of every scan.
type layout struct {
	stride                  int
	position, color, normal []record.Column
	// uncolored is set if only some scans have colours.
	uncolored []record.Column
	// rescale is set if colours are brought from their limits to between 0 and 1, and not handed on as stored.
	rescale bool
	names   []string
	others  map[string]record.Column
}

func newLayout(scans []*scan) (*layout, error) {
	l := &layout{others: map[string]record.Column{}}
	var colors, normals []*field
	named := map[string][]*field{}
	positionType, normalType := record.Float32, record.Float32
	for i, s := range scans {
		if s.records > 0 && (s.posed || s.spherical || commonType(s.position) != record.Float32) {
			positionType = record.Float64
		}
		if len(scans) > 1 && s.find(scanIndex) < 0 {
			s.others = append(s.others, &field{name: scanIndex, minimum: int64(i), maximum: int64(i), scale: 1})
		}
		colors, normals = append(colors, s.color...), append(normals, s.normal...)
		for _, f := range s.others {
			if named[f.name] == nil {
				l.names = append(l.names, f.name)
			}
			named[f.name] = append(named[f.name], f)
		}
	}
	if len(l.names) > maxFields {
		return nil, errManyFields
	}
	l.position = l.add(positionType, 3)
	if colors != nil {
		l.addColor(colors)
		if slices.ContainsFunc(scans, func(s *scan) bool { return s.color == nil && s.records > 0 }) {
			l.uncolored = l.add(record.Uint8, 1)
		}
	}
	if normals != nil {
		if commonType(normals) != record.Float32 {
			normalType = record.Float64
		}
		l.normal = l.add(normalType, 3)
	}
	for _, name := range l.names {
		l.others[name] = l.add(commonType(named[name]), 1)[0]
	}
	return l, nil
}

func (l *layout) add(t record.Type, count int) []record.Column {
	columns := record.Column{Type: t, Offset: l.stride}.Repeat(count)
	l.stride += count * t.Size()
	return columns
}

// addColor hands plain 8-bit and 16-bit colour on as stored, since the table finds 8-bit colour in 16-bit fields, and
// likewise colour without limits.
func (l *layout) addColor(channels []*field) {
	allSpan := func(white float64) bool {
		return !slices.ContainsFunc(channels, func(f *field) bool { return !f.isInteger() || f.limits != [2]float64{0, white} })
	}
	stored := record.Float32
	switch {
	case allSpan(255):
		stored = record.Uint8
	case allSpan(65535):
		stored = record.Uint16
	default:
		l.rescale = slices.ContainsFunc(channels, func(f *field) bool { return isColorRange(f.limits) })
	}
	l.color = l.add(stored, 3)
}

func (l *layout) table() *table.Table {
	cloud := &table.Table{Strides: []int{l.stride}, Points: l.position, Colors: l.color, Uncolored: l.uncolored}
	if l.normal != nil {
		cloud.Attributes = []table.Field{{Name: "normals", Shape: []int{3}, Columns: l.normal}}
	}
	for _, name := range l.names {
		cloud.Attributes = append(cloud.Attributes, table.Scalar(name, l.others[name]))
	}
	return cloud
}
