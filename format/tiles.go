package format

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"sync/atomic"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Tiles is several files of 3D points as one cloud. It is a geom.Source that reads one file after another.
//
// The cloud has the colours and attributes of all files, each in a type that holds every file's values, and where a file
// lacks them the no-data mark, or NaN for a measurement of one float, or else zeros. For colours, see
// geom.Cloud.PartlyColored. A file without points adds nothing. Warnings tells of what does not match.
type Tiles struct {
	handle
	tiles   []tile
	options Options
	// lone stays open if it is the only file, since opening may mean parsing it.
	lone     *File
	union    union
	points   int
	progress *progress
	closed   atomic.Bool
}

type tile struct {
	path string
	info fs.FileInfo
	// names are those that the union has for the file's attributes.
	names []string
	// rows are those that are read: all, or else those of spans.
	rows                    int
	spans                   []record.Span
	claim                   *table.Claim
	starts                  func(most int) []int
	isCompressed, hasOctree bool
}

func tileOf(path string, file *File) tile {
	return tile{
		path: path, info: file.opened, rows: file.Len(), claim: file.table.Claim, starts: file.table.Starts(),
		isCompressed: file.table.Compressed, hasOctree: file.table.Octree != nil,
	}
}

// OpenTiles checks the files' headers, and refuses files whose coordinate systems differ.
// For Options.Progress, that is one stage, and so is each pass over all files.
func OpenTiles(ctx context.Context, paths []string, options Options) (*Tiles, error) {
	if len(paths) == 0 {
		return nil, errors.New("there are no tiles to read; name at least one file")
	}
	options.ThreeAxes = true
	t := &Tiles{options: options, progress: &progress{show: options.Progress}}
	if len(paths) > 1 {
		t.options.Progress = nil
	}
	for i, path := range paths {
		file, err := Open(ctx, path, t.options)
		if err != nil {
			return nil, err
		}
		if err := t.add(ctx, path, file); err != nil {
			return nil, errors.Join(inFile(path, err), file.Close())
		}
		if len(paths) == 1 {
			t.lone = file
		} else if err := file.Close(); err != nil {
			return nil, err
		}
		t.progress.report(int64(i+1), int64(len(paths)))
	}
	t.union.joinAngles()
	t.union.systems.joinLattices()
	t.union.omit(t.union.systems.omitted...)
	t.handle = opaque.Wrap(t.reader(t.tiles))
	if t.lone != nil {
		t.handle = t.lone.handle
	}
	return t, nil
}

func (t *Tiles) add(ctx context.Context, path string, file *File) error {
	if dims := len(file.table.Points); dims != 3 {
		return fmt.Errorf("the points have shape [%d %d]; it must be [N,3]", file.Len(), dims)
	}
	if err := t.union.add(ctx, path, file); err != nil || file.Len() == 0 {
		return err
	}
	added := tileOf(path, file)
	added.names = t.union.members[len(t.tiles)].attributes
	t.tiles, t.points = append(t.tiles, added), t.points+file.Len()
	return nil
}

// Len returns the number of points, finite or not.
func (t *Tiles) Len() int { return t.points }

// Schema returns a cloud without points that has the joined types, attributes and georeference. It reads no points;
// see [File.Schema].
func (t *Tiles) Schema(ctx context.Context) (*geom.Cloud, error) {
	if t.lone != nil {
		return t.lone.Schema(ctx)
	}
	return record.Make(t.union.like, 0), nil
}

// Warnings returns a line for each way in which files are not read as they are, such as a lack of colours.
// The files' own warnings are among them.
func (t *Tiles) Warnings() []string { return t.union.warnings(t.lone != nil) }

// Pieces yields the files' points in order, in pieces of bounded size. See geom.Source.
func (t *Tiles) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	if t.lone != nil {
		return t.lone.Pieces(ctx)
	}
	return func(yield func(*geom.Cloud, error) bool) {
		if t.points == 0 && !t.closed.Load() {
			yield(record.Make(t.union.like, 0), nil)
			return
		}
		for run, err := range t.pass(ctx, t.tiles, table.AllArrays, true) {
			if !yield(run.Piece, err) {
				return
			}
		}
	}
}

// Bounds reads the coordinates alone, and returns the box around the finite points. No header is trusted.
func (t *Tiles) Bounds(ctx context.Context) (geom.Box, error) {
	schema, _ := t.Schema(ctx) // It cannot fail.
	extent, err := record.Measure(ctx, t, schema)
	return extent.Box(), err
}

// Close releases the files. Later reads give fs.ErrClosed. It may be repeated.
func (t *Tiles) Close() error {
	if t == nil || t.closed.Swap(true) {
		return nil
	}
	return t.lone.Close()
}
