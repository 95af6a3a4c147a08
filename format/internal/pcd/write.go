package pcd

import (
	"fmt"
	"io"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/geom"
)

// Rules say what a point can hold.
var Rules = flat.Rules{
	Normals: [3]string{"normal_x", "normal_y", "normal_z"}, Vectors: true, WideIntegers: true, PackColor: true, Spell: flat.Word,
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
	var names, sizes, kinds, counts []byte
	for _, f := range rows.Fields {
		names, sizes = fmt.Append(names, " ", f.Name), fmt.Append(sizes, " ", f.Type.Size())
		kinds, counts = fmt.Appendf(kinds, " %c", unicode.ToUpper(rune(f.Type.Kind()))), fmt.Append(counts, " ", f.Count)
	}
	if _, err := fmt.Fprintf(w, writtenHeader, names, sizes, kinds, counts, rows.Len); err != nil {
		return err
	}
	return rows.WriteBinary(w)
}
