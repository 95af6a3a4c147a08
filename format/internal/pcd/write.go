package pcd

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/geom"
)

// Rules say what a point can hold. PDAL misreads a file with a COUNT above 1, and Open3D one whose normals are
// narrower than its points, both without a word.
var Rules = flat.Rules{
	Normals: [3]string{"normal_x", "normal_y", "normal_z"}, NormalsLikePoints: true,
	Regroups: true, WideIntegers: true, PackColor: true, Spell: flat.Word,
}

const writtenHeader = `# .PCD v0.7 - Point Cloud Data file format
VERSION 0.7
FIELDS%s
SIZE%s
TYPE%s
COUNT%s
WIDTH %d
HEIGHT 1
VIEWPOINT 0 0 0 1 0 0 0
POINTS %[5]d
DATA binary
`

// Write writes a binary file of one row.
func Write(w io.Writer, cloud *geom.Cloud) error {
	rows, err := Rules.Lay(cloud)
	if err != nil {
		return err
	}
	var names, sizes, kinds []byte
	for _, f := range rows.Fields {
		names, sizes = fmt.Append(names, " ", f.Name), fmt.Append(sizes, " ", f.Type.Size())
		kinds = fmt.Appendf(kinds, " %c", f.Type.Kind())
	}
	if _, err := fmt.Fprintf(w, writtenHeader, names, sizes, bytes.ToUpper(kinds), strings.Repeat(" 1", len(rows.Fields)), rows.Len); err != nil {
		return err
	}
	return rows.WriteBinary(w)
}
