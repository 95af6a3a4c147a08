package table

import "io"

// Input is an open file, and what its user asked for.
type Input struct {
	*io.SectionReader
	// Path locates companion files. It is empty for a file in memory, which has none.
	Path string
	// Alone forbids reading companion files.
	Alone bool
	// Columns is the number of values in a point, for formats that do not record it; 0 means the usual number.
	Columns int
	// SkipAttributes says that Table.Attributes will be dropped, so a reader need work only for one that marks withheld points.
	SkipAttributes bool
}
