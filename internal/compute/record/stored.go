package record

import (
	"io/fs"

	"github.com/voxcast/voxcast/geom"
)

// Stored is how the rows of files are read out of turn.
type Stored struct {
	Files []File
	// Only returns a reader of any spans, which are in order and not empty. Their own values may decide the colours' depth.
	Only func([]Span) *Reader
	// Octree is set for a lone COPC file. It fails if that file's octree does not describe its points.
	Octree func() (*Octree, error)
}

// File is one of a source's. Its Box is Everywhere if its header states none, or a wrong one.
type File struct {
	Part
	Path string
	// Info is from when the file was opened.
	Info fs.FileInfo
	// Starts lists up to so many of the file's own rows, evenly spread, at which reading can start at once.
	// It is nil if all rows before have to be read too.
	Starts func(most int) []int
}

// Octree is the levels of detail in which a file holds its points.
type Octree struct {
	Center            geom.Vec3
	HalfSize, Spacing float64
	// Nodes are those with points, in the order of their rows.
	Nodes []Node
}

// Node is one of 2^Level cubes along each axis.
type Node struct {
	Part
	Level int32
	Cell  [3]int32
}
