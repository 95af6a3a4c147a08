package pcd

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
)

// rules say what a point can hold. PDAL misreads a file with a COUNT above 1, and Open3D one whose normals are
// narrower than its points, both without a word.
var rules = flat.Rules{
	Normals: [3]string{"normal_x", "normal_y", "normal_z"}, NormalsLikePoints: true,
	Regroups: true, WideIntegers: true, PackColor: true, Spell: flat.Word,
}

const writtenHeader = `# .PCD v0.7 - Point Cloud Data file format%s
VERSION 0.7
FIELDS%s
SIZE%s
TYPE%s
COUNT%s
WIDTH %d
HEIGHT 1
VIEWPOINT 0 0 0 1 0 0 0
POINTS %[6]d
DATA binary
`

// Plan plans a binary file of one row.
func Plan(in output.Input) (*output.Plan, error) {
	rows, err := rules.Lay(in)
	if err != nil {
		return nil, err
	}
	var names, sizes, kinds []byte
	for _, f := range rows.Fields {
		names, sizes = fmt.Append(names, " ", f.Name), fmt.Append(sizes, " ", f.Type.Size())
		kinds = fmt.Appendf(kinds, " %c", f.Type.Kind())
	}
	rows.Head = func(count int) []byte {
		padding := strings.Repeat(output.CountPadding(count), 2)
		return fmt.Appendf(nil, writtenHeader, padding, names, sizes, bytes.ToUpper(kinds), strings.Repeat(" 1", len(rows.Fields)), count)
	}
	return &rows.Plan, nil
}
