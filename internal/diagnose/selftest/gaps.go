package selftest

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/gaps"
)

// checkGaps fills a sloping plane of which few cells are left within a frame, and extends it over the last columns.
func checkGaps(t *trial) {
	const columns, rows, last = 300, 70, 289
	plane := func(cell int) float64 { return 100 + 0.5*float64(min(cell%columns, last)) - 0.25*float64(cell/columns) }
	cells := must(device.Copy(t.ctx, opaque.Unwrap[device.Device](t.device), tabulate(columns*rows, func(cell int) float32 {
		x, y := cell%columns, cell/columns
		if x == 0 || x == last || x < last && (y == 0 || y == rows-1 || t.random.IntN(200) == 0) {
			return float32(plane(cell))
		}
		return float32(math.NaN())
	})))
	defer cells.Close()
	filled := must(gaps.Fill(t.ctx, cells, gaps.Options{Columns: columns, Extend: gaps.Everywhere}))
	requireNear("filled cells", must(filled.Take(t.ctx)), tabulate(columns*rows, plane), 1e-4)
}
