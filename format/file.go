// Package format reads and writes the files that hold clouds, meshes, arrays, cameras, voxel grids and pictures.
// A file's first bytes choose its reader, and an output's extension chooses its writer. Errors name the file.
package format

import (
	"context"
	"iter"
	"os"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// Options tune Open. The zero value reads everything.
type Options struct {
	// SkipAttributes leaves out all but coordinates and colours, which saves time and memory.
	SkipAttributes bool
}

// File is an open cloud or mesh. It is a geom.Source, and safe for concurrent use.
type File struct {
	file  *os.File
	table *table.Table
}

// Open checks the header of a PLY, PCD, LAS, .npy or .npz file. The points are read when they are asked for.
func Open(path string, options Options) (*File, error) {
	file, content, err := openRegular(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	cloud, err := openTable(content)
	if err != nil {
		_ = file.Close() // Nothing was written.
		return nil, inFile(path, err)
	}
	if options.SkipAttributes {
		cloud.Attributes = nil
	}
	return &File{file: file, table: cloud}, nil
}

// Len returns the number of points or vertices, finite or not.
func (f *File) Len() int { return f.table.Rows }

// HasColor reports whether the file has colour fields, even if it has no points or they are all black.
func (f *File) HasColor() bool { return len(f.table.Colors) > 0 }

// HasFaces reports whether the file is a mesh with at least one face.
func (f *File) HasFaces() bool { return f.table.Triangles != nil }

// Pieces yields the points, or a mesh's vertices, in pieces of bounded size. See geom.Source.
func (f *File) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range f.table.Pieces(ctx) {
			if !yield(piece, inFile(f.file.Name(), err)) {
				return
			}
		}
	}
}

// Cloud reads all the points, or a mesh's vertices.
func (f *File) Cloud(ctx context.Context) (*geom.Cloud, error) { return geom.Collect(ctx, f) }

// Mesh reads the vertices and the faces, cut into triangles. A cloud gives no triangles.
func (f *File) Mesh(ctx context.Context) (*geom.Mesh, error) {
	vertices, err := f.Cloud(ctx)
	if err != nil {
		return nil, err
	}
	mesh := &geom.Mesh{Vertices: *vertices}
	if f.HasFaces() {
		if mesh.Triangles, err = f.table.Triangles(ctx, vertices); err != nil {
			return nil, inFile(f.file.Name(), err)
		}
	}
	return mesh, nil
}

// Close releases the file. Clouds and meshes that were read from it stay valid.
func (f *File) Close() error { return inFile(f.file.Name(), f.file.Close()) }
