// Package format reads and writes the files that hold clouds, meshes, arrays, cameras, voxel grids and pictures.
// A file's first bytes, or else its extension, choose its reader. An output's extension chooses its writer.
//
// Errors name the file. With errors.Is, tell [ErrUnknownFormat], [ErrVersion], fs.ErrNotExist, fs.ErrPermission and
// fs.ErrClosed from a file that is damaged.
package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Options tune Open. The zero value reads everything.
type Options struct {
	// SkipAttributes leaves out all but coordinates and colours, which saves time and memory.
	SkipAttributes bool
	// KeepWithheld spares from that the attribute that marks withheld points, so that voxels can leave those out.
	KeepWithheld bool
	// Alone forbids reading any other file: a glTF's buffers, or a scan's labels. Set it for a file from a stranger,
	// since a glTF chooses the paths.
	Alone bool
	// Columns is the number of float32 values in each point of a .bin file. 0 means 5 for .pcd.bin and 4 for others.
	Columns int
	// ThreeAxes takes an array of more than three columns as 3D points with an attribute: "intensity" for one further
	// column, and "features" for several. Without it, every column is a coordinate. OpenTiles always sets it.
	ThreeAxes bool
	// CRS names the coordinate system of a file that states none, as "EPSG:2992" or as well-known text. It moves no
	// point, so a file that states another system or unit is refused.
	CRS string
	// InMemory has the paths that stand for arrays. [File.Cloud] then copies only those that it must convert.
	InMemory InMemory
	// Progress, if set, is told how far a stage has come; done equals total at its end. Each pass over the points is a
	// stage, and so is Open for a large file that has to be counted or parsed whole. Calls never overlap.
	Progress func(done, total int64)
}

// File is an open cloud, mesh or voxel grid. It is a geom.Source, and safe for concurrent use.
type File struct {
	handle
	name string
	// file and opened are nil for arrays in memory.
	file     *os.File
	opened   fs.FileInfo
	table    *table.Table
	progress *progress
	closed   *atomic.Bool
	// skipAttributes hides a grid's counts from Pieces. They stay in the table, for Voxels.
	skipAttributes bool
	// isPart marks a view of some rows.
	isPart bool
}

// Open checks the header of a cloud, mesh or grid file. The points are read when they are asked for.
// Some formats have to be counted or parsed whole; ctx stops that, and has no effect once Open has returned.
func Open(ctx context.Context, path string, options Options) (*File, error) {
	if arrays, ok := options.InMemory[path]; ok {
		cloud, err := borrowTable(arrays)
		if err == nil {
			err = assignSystem(cloud, options.CRS)
		}
		if err != nil {
			return nil, inFile(path, err)
		}
		return (&File{name: path, table: cloud, progress: &progress{show: options.Progress}}).ready(options), nil
	}
	file, content, err := openRegular(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	opened, err := file.Stat()
	if err != nil {
		return nil, inFile(path, errors.Join(err, file.Close()))
	}
	meter := &meter{ctx: ctx, content: content, progress: &progress{show: options.Progress}}
	cloud, err := openTable(table.Input{
		SectionReader:  io.NewSectionReader(meter, 0, content.Size()),
		Path:           path,
		Alone:          options.Alone,
		Columns:        options.Columns,
		SkipAttributes: options.SkipAttributes,
	})
	if err == nil {
		err = assignSystem(cloud, options.CRS)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil { // a reader may have taken the interruption for a fault of the file
		_ = file.Close() // Nothing was written.
		return nil, inFile(path, err)
	}
	meter.stop()
	if cloud.Records != nil && cloud.Grid == nil {
		cloud.WarnOfZeroTail(cloud.Records, cloud.Rows, cloud.Strides[0], "point")
	} else if cloud.Compressed {
		cloud.WarnOfZeroBytes(content)
	}
	return (&File{name: path, file: file, opened: opened, table: cloud, progress: meter.progress}).ready(options), nil
}

func assignSystem(cloud *table.Table, system string) (err error) {
	if system == "" {
		return nil
	}
	var isInDoubt bool
	if cloud.Georeference, isInDoubt, err = crs.Assign(cloud.Georeference, system); isInDoubt {
		cloud.Warnf("states a coordinate system that cannot be compared with the given one, and keeps its own")
	}
	return err
}

// ready completes a file whose table has been opened.
func (f *File) ready(options Options) *File {
	cloud := f.table
	if options.ThreeAxes {
		cloud.KeepThreeAxes()
	}
	if options.SkipAttributes && cloud.Grid == nil {
		cloud.Attributes = slices.DeleteFunc(cloud.Attributes, func(f table.Field) bool { return !options.KeepWithheld || !attribute.MarksWithheld(f.Name) })
	}
	nameApart(cloud.Attributes)
	f.closed, f.skipAttributes = new(atomic.Bool), options.SkipAttributes && cloud.Grid != nil
	f.handle = opaque.Wrap(f.reader())
	return f
}

// Schema returns a cloud without points that has the file's types, attributes, row splits and georeference.
// It reads no points. So it leaves unset the ColorBits and a LAS file's EightBitColor, which take a pass over the colours to know.
func (f *File) Schema(context.Context) (*geom.Cloud, error) { return f.shown(f.table.Schema()), nil }

// Warnings returns a line for each sign that the file is not as its writer meant, such as points past its count.
// Open finds most of them, and Mesh those about faces.
func (f *File) Warnings() (lines []string) {
	for _, words := range f.table.WarningsSoFar() {
		lines = append(lines, f.name+" "+words)
	}
	return lines
}

// Len returns the number of points or vertices, finite or not.
func (f *File) Len() int { return f.table.Rows }

// HasColor reports whether the file has colour fields, even if it has no points or they are all black.
func (f *File) HasColor() bool { return len(f.table.Colors) > 0 }

// HasFaces reports whether the file is a mesh with at least one face.
func (f *File) HasFaces() bool { return f.table.Triangles != nil }

// IsMesh reports whether the file is a mesh, even one without faces.
func (f *File) IsMesh() bool { return f.HasFaces() || f.table.IsMesh }

// Pieces yields the points, or a mesh's vertices, in pieces of bounded size. See geom.Source.
func (f *File) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range f.storedPieces(ctx) {
			if err == nil {
				piece = f.shown(piece)
			}
			if !yield(piece, inFile(f.name, err)) {
				return
			}
		}
	}
}

// shown turns one of the table's pieces into one of the file's.
func (f *File) shown(piece *geom.Cloud) *geom.Cloud {
	if f.IsGrid() {
		piece = centersOf(piece, f.table.Grid)
	}
	if f.skipAttributes {
		piece.Attributes = nil
	}
	return piece
}

// storedPieces yields the table's pieces, and reports the progress.
func (f *File) storedPieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if f.closed.Load() { // Some formats are in memory by now, and would go on working.
			yield(nil, fs.ErrClosed)
			return
		}
		var done int64
		for piece, err := range whileUnchanged(f, f.table.Pieces(ctx)) {
			if err == nil && piece.Len() > 0 {
				done += int64(piece.Len())
				f.progress.report(done, int64(f.Len()))
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}

// Cloud reads all the points, or a mesh's vertices.
func (f *File) Cloud(ctx context.Context) (*geom.Cloud, error) {
	if f.table.Parts != nil && !f.IsGrid() && !f.closed.Load() {
		cloud, err := f.table.Borrow(ctx)
		return cloud, inFile(f.name, err)
	}
	need := record.Need(f.shown(f.table.Schema()), f.Len())
	if f.HasFaces() {
		need.Each, need.What, need.Remedy = need.Each+4, "vertices", memory.Say("simplify the mesh") // A corner goes with each.
		need.Later = 2 * table.UsedTriangleBytes
	}
	release, err := need.Reserve(0)
	if err != nil {
		return nil, inFile(f.name, err)
	}
	defer release()
	return geom.Collect(ctx, f)
}

// Mesh reads the vertices and the faces, cut into triangles. A cloud gives no triangles.
func (f *File) Mesh(ctx context.Context) (*geom.Mesh, error) {
	vertices, err := f.Cloud(ctx)
	if err != nil {
		return nil, err
	}
	mesh := &geom.Mesh{Vertices: *vertices}
	if f.HasFaces() {
		if mesh.Triangles, err = f.table.Triangles(ctx, vertices); err != nil {
			return nil, inFile(f.name, err)
		}
	}
	if f.HasFaces() && f.table.Loose != nil {
		if mesh.Points, err = f.table.Loose(ctx); err != nil {
			return nil, inFile(f.name, err)
		}
	}
	return mesh, nil
}

// Close releases the file. Clouds and meshes that were read from it stay valid, and later reads give fs.ErrClosed.
// It may be repeated.
func (f *File) Close() error {
	if f == nil || f.closed.Swap(true) || f.file == nil {
		return nil
	}
	return inFile(f.name, f.file.Close())
}
