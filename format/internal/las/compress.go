package las

import (
	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/output"
)

// PlanCompressed plans the file that Plan does, as LAZ.
func PlanCompressed(in output.Input) (*output.Plan, error) {
	w, plan, err := newWriter(in, false)
	if err != nil {
		return nil, err
	}
	points, err := laz.NewWriter(int(w.PointFormat), int(w.PointBytes))
	if err != nil {
		return nil, err
	}
	w.compressed = true
	w.addOwnRecord(compressionKey, points.Scheme())

	var chunkBytes, tableBytes int64
	plan.Head = func(rows int) []byte { return w.compressedHead(rows, chunkBytes, tableBytes) }
	plan.Append = func(f *output.File, records []byte) error { return points.Add(records, f.Append) }
	plan.Finish = func(f *output.File, _ int) error {
		table, sizes, err := points.Finish(f.Append)
		if err != nil {
			return err
		}
		chunkBytes, tableBytes = sum(sizes), int64(len(table))
		return f.Append(append(table, w.after...))
	}
	return plan, nil
}

// compressedHead returns all that precedes the chunks, which ends with the place of their table.
func (w *writer) compressedHead(rows int, chunkBytes, tableBytes int64) []byte {
	const placeBytes = 8
	head := w.head(rows, uint64(placeBytes+chunkBytes+tableBytes))
	return append(head, packed(int64(len(head))+placeBytes+chunkBytes)...)
}

func sum(sizes []int32) (total int64) {
	for _, size := range sizes {
		total += int64(size)
	}
	return total
}
