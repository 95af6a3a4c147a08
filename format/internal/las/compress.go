package las

import (
	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/output"
)

// PlanCompressed plans the file that Plan does, as LAZ.
func PlanCompressed(in output.Input) (*output.Plan, error) {
	w, plan, err := newWriter(in)
	if err != nil {
		return nil, err
	}
	points, err := laz.NewWriter(int(w.PointFormat), int(w.PointBytes))
	if err != nil {
		return nil, err
	}
	w.compressed = true
	w.addOwnRecord(compressionKey, points.Scheme())

	const placeBytes = 8 // The chunks follow the place of their table.
	var chunkBytes, tableBytes int64
	plan.Head = func(rows int) []byte {
		head := w.head(rows, uint64(placeBytes+chunkBytes+tableBytes))
		return append(head, packed(int64(len(head))+placeBytes+chunkBytes)...)
	}
	plan.Append = func(f *output.File, records []byte) error { return points.Add(records, f.Append) }
	plan.Finish = func(f *output.File, _ int) error {
		table, size, err := points.Finish(f.Append)
		if err != nil {
			return err
		}
		chunkBytes, tableBytes = size, int64(len(table))
		return f.Append(append(table, w.after...))
	}
	return plan, nil
}
