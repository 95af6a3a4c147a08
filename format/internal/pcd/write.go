package pcd

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
)

// rules say what a point can hold. PDAL misreads a file with a COUNT above 1, and Open3D one whose normals differ
// in type from its points, both without a word.
var rules = flat.Rules{
	Normals:  [3]string{"normal_x", "normal_y", "normal_z"},
	Regroups: true, WideIntegers: true, Color: flat.PackedColor, Spell: flat.Word,
}

const writtenHeader = `# .PCD v0.7 - Point Cloud Data file format%s
%sVERSION 0.7
FIELDS%s
SIZE%s
TYPE%s
COUNT%s
WIDTH %d
HEIGHT %d
VIEWPOINT%s
POINTS %d
DATA binary
`

// Plan plans a binary file.
func Plan(in output.Input) (*output.Plan, error) {
	chosen, err := choosePrecision(in)
	if err != nil {
		return nil, err
	}
	rules := rules
	rules.Coordinates = chosen.coordinates
	rows, err := rules.Lay(in)
	if err != nil {
		return nil, err
	}
	rows.Lost, rows.Warnings = append(rows.Lost, chosen.lost...), chosen.warnings
	var names, sizes, kinds []byte
	for _, f := range rows.Fields {
		names, sizes = fmt.Append(names, " ", f.Name), fmt.Append(sizes, " ", f.Type.Size())
		kinds = fmt.Appendf(kinds, " %c", f.Type.Kind())
	}
	comment, viewpoint := viewpointText(in.Schema.Viewpoint)
	rows.Head = func(count int) []byte {
		width, height := count, 1
		if output.IsImage(in.Schema, count) {
			width, height = in.Schema.Width, in.Schema.Height
		}
		padding := (output.CountPadding(count) + output.CountPadding(width))[len(strconv.Itoa(height))-1:]
		return fmt.Appendf(nil, writtenHeader, padding, comment, names, sizes, bytes.ToUpper(kinds), strings.Repeat(" 1", len(rows.Fields)), width, height, viewpoint, count)
	}
	return &rows.Plan, nil
}
