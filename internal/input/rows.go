package input

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// rowsWhere copies the rows that keep accepts, which it asks in order. The copy is one item, whatever the row splits.
func rowsWhere(cloud *geom.Cloud, keep func(row int) bool) *geom.Cloud {
	var rows []uint32
	for row := range cloud.Len() {
		if keep(row) {
			rows = append(rows, uint32(row))
		}
	}
	return device.TakeRows(cloud, rows)
}
