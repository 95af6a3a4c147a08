package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/cloud"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Item is an open input: a cloud, a mesh, a voxel grid or a fused volume.
type Item struct {
	// Points are a cloud's, a mesh's vertices or a grid's centres, and a volume has none. A cloud's are read in each pass over them.
	Points geom.Source
	// Schema has their columns, and no points.
	Schema *geom.Cloud
	// Skipped counts the points that Reader.Narrow has left out of Points.
	Skipped int
	// DroppedTriangles is set by Reader.CountDroppedTriangles.
	DroppedTriangles int
	// Mesh, Voxels or Volume is set for an input of that kind, if the caller wanted it.
	Mesh   *geom.Mesh
	Voxels *geom.Voxels
	Volume *geom.Volume

	names []string
	file  *format.File
	tiles *format.Tiles
	// whole is Points as they were before Narrow.
	whole geom.Source
	// release, if set, ends the reading ahead, or frees what neighbours have lent.
	release func()
}

func (item *Item) readFile(ctx context.Context, wanted Kind) (found Kind, err error) {
	file := item.file
	item.Points, found = file, Cloud
	if file.IsGrid() {
		found = Grid
	} else if file.HasFaces() {
		found = Mesh
	}
	switch {
	case found == Grid && wanted&Grid != 0:
		if item.Voxels, err = file.Voxels(ctx); err == nil {
			err = item.Blame(checkCenters(item.Voxels))
		}
		if err == nil {
			item.Points = item.Voxels.Centers()
		}
	case file.IsMesh() && wanted&Mesh != 0:
		if item.Mesh, err = file.Mesh(ctx); err == nil {
			item.Points = &item.Mesh.Vertices
		}
	}
	return found, err
}

// Centers returns what a grid is as a cloud, whether it comes from a .npz file or from the step before.
func Centers(voxels *geom.Voxels) *geom.Cloud {
	centers, counts := voxels.Centers(), voxels.Counts
	if len(counts) == 0 {
		counts = make([]uint32, voxels.Len())
	}
	centers.Attributes = []geom.NamedArray{{Name: "counts", Array: geom.NewArray(counts, len(counts))}}
	return centers
}

// Close releases the item's files. It may be repeated.
func (item *Item) Close() error {
	if item.release != nil {
		item.release()
	}
	return errors.Join(item.file.Close(), item.tiles.Close())
}

// Kind returns what the item is kept as.
func (item *Item) Kind() Kind {
	switch {
	case item.Mesh != nil:
		return Mesh
	case item.Voxels != nil:
		return Grid
	case item.Volume != nil:
		return Volume
	}
	return Cloud
}

// Name is for the user.
func (item *Item) Name() string {
	if len(item.names) == 1 {
		return item.names[0]
	}
	return item.names[0] + " and " + english.Plural(len(item.names)-1, "other tile", "")
}

// Blame names the item in an error that names none of its files yet.
func (item *Item) Blame(err error) error {
	if err == nil || slices.ContainsFunc(item.names, func(name string) bool { return strings.Contains(err.Error(), name+": ") }) {
		return err
	}
	return fmt.Errorf("%s: %w", item.Name(), err)
}

// HasColor reports whether there are colour fields, even if there are no points or they are all black.
func (item *Item) HasColor() bool {
	if item.file != nil && item.Voxels == nil {
		return item.file.HasColor()
	}
	return item.Schema.HasColor()
}

// Count returns the number of points, finite or not.
func (item *Item) Count(ctx context.Context) (int, error) { return Count(ctx, item.Points) }

// Count returns the number of a source's points. That takes a pass only if nothing has counted them yet.
func Count(ctx context.Context, points geom.Source) (count int, err error) {
	if known, ok := points.(interface{ Len() int }); ok && known.Len() >= 0 {
		return known.Len(), nil
	}
	if counter, ok := points.(interface {
		Count(context.Context) (int, error)
	}); ok {
		return counter.Count(ctx)
	}
	for piece, err := range points.Pieces(ctx) {
		if err != nil {
			return 0, err
		}
		count += piece.Len()
	}
	return count, nil
}

// Bounds returns the box around the finite points.
func (item *Item) Bounds(ctx context.Context) (geom.Box, error) {
	if known, ok := item.Points.(interface {
		Bounds(context.Context) (geom.Box, error)
	}); ok {
		return known.Bounds(ctx)
	}
	extent, err := record.Measure(ctx, item.Points, item.Schema)
	return extent.Box(), err
}

// Collect reads all points into the host's memory. Later is as in Want.
func (item *Item) Collect(ctx context.Context, later int) (*geom.Cloud, error) {
	if _, isWhole := item.Points.(*geom.Cloud); isWhole {
		return geom.Collect(ctx, item.Points)
	}
	count, err := item.Count(ctx)
	need := record.Need(item.Schema, count)
	need.Later = later
	if err = cmp.Or(err, need.Check(0)); err != nil {
		return nil, item.Blame(err)
	}
	if file, ok := item.Points.(*format.File); ok {
		return file.Cloud(ctx)
	}
	return geom.Collect(ctx, counted{item.Points, count})
}

// counted lets a source be collected into arrays of the right size.
type counted struct {
	geom.Source
	count int
}

func (c counted) Len() int { return c.count }

// checkCenters refuses a grid whose voxels' centres the host has no room for.
func checkCenters(voxels *geom.Voxels) error {
	return memory.Need{Count: voxels.Len(), Each: 28, What: "voxels' centres", Remedy: memory.Say("make the grid with a larger size")}.Check(0)
}

func schemaOf(ctx context.Context, points geom.Source) (*geom.Cloud, error) {
	if known, ok := points.(interface {
		Schema(context.Context) (*geom.Cloud, error)
	}); ok {
		return known.Schema(ctx)
	}
	if known, ok := points.(*cloud.Cloud); ok {
		return known.Schema(), nil
	}
	for piece, err := range points.Pieces(ctx) {
		if err != nil {
			return nil, err
		}
		return record.Make(piece, 0), nil
	}
	return nil, errors.New("the source of points yielded nothing, not even an empty cloud")
}

// Frame returns a 3D cloud whose file is open only during a pass, since a drive has thousands of frames.
// The file's warnings join the reader's during that pass. Several frames may be read at once.
func (r *Reader) Frame(entry Entry) geom.Source {
	if r.frameWarnings == nil {
		r.frameWarnings = new(sync.Mutex)
	}
	return frame{r, entry}
}

// CheckFrame refuses an entry that Frame could not open.
func (r *Reader) CheckFrame(ctx context.Context, entry Entry) error {
	reader := r.Fork()
	_, err := reader.Open(ctx, entry, Want{Bare: true})
	return errors.Join(err, reader.Close())
}

type frame struct {
	job   *Reader
	entry Entry
}

func (f frame) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		reader := Reader{Columns: f.job.Columns, CRS: f.job.CRS, Given: f.job.Given}
		defer func() { _ = reader.Close() }() // Nothing was written.
		if item, err := reader.Open(ctx, f.entry, Want{}); err != nil {
			yield(nil, err)
		} else {
			if item.file != nil {
				f.job.frameWarnings.Lock()
				f.job.warn(item.file.Warnings()...)
				f.job.frameWarnings.Unlock()
			}
			item.Points.Pieces(ctx)(yield)
		}
	}
}
