package las

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/copc"
	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// mostNodeBytes keeps a chunk's size within the hierarchy's 32 bits, even if it grows in compression.
const mostNodeBytes = math.MaxInt32 / 2

// copcWriter gathers all records, and writes the nodes of their octree at the end.
type copcWriter struct {
	*writer
	tree   *octree.Builder
	points *laz.Writer
	info   copc.Info
	// entries are in the order of their chunks.
	entries                []copc.Entry
	chunkBytes, tableBytes int64
}

// PlanCOPC plans a LAZ file in point format 6, 7 or 8 whose chunks are the nodes of an octree.
func PlanCOPC(in output.Input) (*output.Plan, error) {
	base, plan, err := newWriter(in, true)
	if err != nil {
		return nil, err
	}
	w := &copcWriter{writer: base, tree: octree.NewBuilder(octree.Format{Stride: int(base.PointBytes), Scale: base.Scale, Offset: base.Offset})}
	if w.points, err = laz.NewVaryingWriter(int(w.PointFormat), int(w.PointBytes), w.prepare); err != nil {
		return nil, err
	}
	w.compressed = true
	w.addOwnRecord(compressionKey, w.points.Scheme())
	plan.Head, plan.Finish, plan.Close = w.head, w.finish, w.tree.Close
	plan.Append = func(_ *output.File, records []byte) error { return w.tree.Add(records) }
	return plan, nil
}

func (w *copcWriter) head(rows int) []byte {
	copy(w.before[recordHeaderBytes:], packed(w.info))
	return w.compressedHead(rows, w.chunkBytes, w.tableBytes)
}

// prepare is called on all cores.
func (w *copcWriter) prepare(records []byte) {
	if w.plan.hasCoarseAngle {
		w.plan.modernize(records)
	}
	sortByTime(records, w.plan.bytes, w.plan.column("gps_time").Offset)
}

func (w *copcWriter) finish(f *output.File, rows int) error {
	at := uint64(len(w.head(rows))) // That also sets the bounds.
	if err := w.writeNodes(f, rows); err != nil {
		return err
	}
	table, sizes, err := w.points.Finish(f.Append)
	if err != nil {
		return err
	}
	w.chunkBytes, w.tableBytes = sum(sizes), int64(len(table))
	for i := range w.entries {
		if entry := &w.entries[i]; entry.Points > 0 {
			entry.At, entry.Bytes = at, sizes[0]
			at, sizes = at+uint64(sizes[0]), sizes[1:]
		}
	}
	if w.tally.earliest <= w.tally.latest {
		w.info.MinTime, w.info.MaxTime = w.tally.earliest, w.tally.latest
	}
	var pages []byte
	w.info.RootAt = at + uint64(len(table)+len(w.after)+extendedHeaderBytes)
	pages, w.info.RootBytes = copc.Pages(w.entries, w.info.RootAt)
	w.addRecord(geom.LASRecord{User: copc.User, ID: copc.HierarchyID, Data: pages, Extended: true})
	return f.Append(slices.Concat(table, w.after))
}

func (w *copcWriter) writeNodes(f *output.File, rows int) error {
	var bounds geom.Box
	for axis, stated := range w.Bounds {
		bounds.Min[axis], bounds.Max[axis] = stated.Min, stated.Max
	}
	done := 0
	root, err := w.tree.Build(f.Context(), bounds, func(key octree.Key, records []byte) error {
		count := len(records) / w.plan.bytes
		if len(records) > mostNodeBytes {
			return fmt.Errorf("%d points lie too close together for COPC to part them; thin them with downsample, or write plain .laz", count)
		}
		w.entries = append(w.entries, copc.Entry{Key: key, Points: int32(count)})
		if count == 0 {
			return nil
		}
		done += count
		progress.Report(f.Context(), "Writing the octree", int64(done), int64(rows))
		return w.points.AddChunk(records, f.Append)
	})
	w.info.Center, w.info.HalfSize, w.info.Spacing = root.Center, root.HalfSize, root.Spacing
	return err
}
