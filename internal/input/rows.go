package input

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// rowsWhere copies the rows that keep accepts, which it asks in order. The copy is one item, whatever the row splits.
func rowsWhere(cloud *geom.Cloud, keep func(row int) bool) *geom.Cloud {
	var rows []uint32
	for row := range cloud.Len() {
		if keep(row) {
			rows = append(rows, uint32(row))
		}
	}
	part := record.WithArrays(cloud, len(rows), func(_ int, own geom.Array) any {
		t, width := record.ElementType(own.Data), record.Width(own.Shape)
		taken := t.Make(len(rows) * width)
		device.GatherRows(record.Bytes(taken), record.Bytes(own.Data), rows, width*t.Size())
		return taken
	})
	part.Width, part.Height, part.RowSplits = 0, 0, nil
	return part
}
