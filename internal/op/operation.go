// Package op holds each operation as a value, one to a file, and the one table of them.
//
// To add one, write a file with an options struct that meets Options, and call register from its init. The struct's
// tags give its flags and their help; see Option. The command line, chains and batches need nothing else.
package op

import (
	"context"
	"maps"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
)

// Operation is a row of the table.
type Operation struct {
	// Name is the command, and Usage what follows it in a synopsis.
	Name, Usage, Summary, Example string
	// Takes are the kinds of input that it keeps as they are. If a cloud is among them, any other stands for its points.
	Takes Kind
	// Inputs says how they are opened.
	Inputs Inputs
	// InputWords say what the arguments are, if "a file to read" would not.
	InputWords string
	// InputOption names the option that holds the input, if the arguments are something else.
	InputOption string
	// AddsArguments lets a later step of a chain name files too. They follow what it is given, as Job.Entries.
	AddsArguments bool
	// LastArgument names an option that the last argument stands for, so that a chain or a batch can give the input.
	LastArgument string
	// Extensions are those of the files that a folder then gives. OrClouds is as in input.Wanted.
	Extensions []string
	OrClouds   bool
	// Bare says that it reads no attributes, and AnyDims that its points need not be 3D where its output can hold others.
	Bare, AnyDims bool
	// OnHost says that it only reads and writes, and so opens no GPU by itself.
	OnHost bool
	// NeedsGPU says that cpu cannot do it, so "auto" takes a WebGPU device however small the job, a software one if it must.
	NeedsGPU bool
	// Output is the help of -o, which it lacks if this is empty. NeedsOutput makes -o required at the end of a chain.
	Output      string
	NeedsOutput bool
	// Help replaces that of the options' tags, by name.
	Help map[string]string
	// Fixes are the changes to its results since the first release. Their number is the revision of those results.
	Fixes []Fix
	// Defaults points to the options struct as it is before any flag.
	Defaults Options
}

// Inputs says how an operation takes its files.
type Inputs int

const (
	// Joined files, folders and globs are one cloud. It is opened for the operation, as Job.Input.
	Joined Inputs = iota
	// Separate files, folders and globs are left as Job.Entries, for the options' Read to open.
	Separate
)

// Kind is a set of the things that an operation takes or gives.
type Kind = input.Kind

// The first four can go on to another operation, and so can a raster and arrays that are a field. One that gives 0 only reports, or writes files of its own.
const (
	Cloud        = input.Cloud
	Mesh         = input.Mesh
	Grid         = input.Grid
	Volume       = input.Volume
	Arrays  Kind = Volume << 1
	Picture Kind = Volume << 2
	Raster  Kind = Volume << 3
)

// Options is a pointer to an operation's options struct. Each job has its own shallow copy, and may keep what it has
// read in unexported fields. It may also be a Checker, a Preparer, a ColumnChecker, a Narrower or a Reader,
// which are called in that order.
type Options interface {
	// Gives returns the kinds that its result may be of, for an input of one of these.
	Gives(in Kind) Kind
	Margin() Margin
	// Effort is asked before Read, and again after it. Bytes is the size of the job's files, unpacked.
	Effort(bytes float64) Effort
	// Run is called again from the start if the device is lost, so it must leave what was read as it was.
	Run(ctx context.Context, job *Job) (Result, error)
}

// A Checker refuses options that do not go together. It opens no file.
type Checker interface{ Check(job *Job) error }

// A Preparer looks at its Data options once they are filled. What it keeps serves all inputs of a batch.
type Preparer interface{ Prepare(job *Job) error }

// A ColumnChecker refuses a cloud that lacks what it needs, before any points are read, and returns the columns of the
// cloud that it gives. Both have no points. In is nil for the first step of a chain if its inputs are Separate.
// An operation that is no ColumnChecker gives the columns that it takes.
type ColumnChecker interface {
	Columns(job *Job, in *geom.Cloud) (out *geom.Cloud, err error)
}

// A Narrower uses only the points of its Input that lie in a region, so tiles and COPC nodes outside that are not read.
// The Input's Skipped counts their points.
type Narrower interface {
	Region(ctx context.Context, job *Job) (record.Region, error)
}

// A Reader reads what it needs on the host. The first of a chain does so while the device opens.
type Reader interface {
	Read(ctx context.Context, job *Job) error
}

// Margin says how far an operation looks from a point in x and y, and so whether a survey can be done tile by tile.
// The zero value is that of one that takes each point by itself.
type Margin struct {
	// Reach is the distance within which points bear on each other's result.
	Reach float64
	// Shift is how far a point may move, which widens the reach of later steps. It is infinite if they may go anywhere.
	Shift float64
	// Whole, if set, says why no reach would do, and any remedy. It follows the operation's name in a sentence.
	Whole string
	// Advice, if set, tells a user whose buffer is under Reach what to expect or to give. It follows a semicolon in a warning.
	Advice func(buffer float64) string
}

// Effort counts a job's work in units whose cost on each kind of device is known. Reading is left out: no GPU shortens it.
type Effort struct {
	// Grouped are the bytes of files whose points are sorted into voxels, and Scanned of those that are taken one by one.
	Grouped, Scanned float64
	// Triangles go into a tree.
	Triangles float64
	Rays      float64
	// Closest is the points that seek the nearest triangle, times the square root of the triangles.
	Closest float64
	// SurfaceVoxels lie on a mesh, and SolidCells in its box.
	SurfaceVoxels, SolidCells float64
	// Cells are carved by a view, or crossed by a beam.
	Cells float64
}

// Accepts returns what an input of one of the given kinds becomes for the operation, or 0 if it cannot take any.
func (o *Operation) Accepts(given Kind) Kind {
	if given&^o.Takes&Volume != 0 {
		given |= Mesh
	}
	if others := given &^ o.Takes; others&(Mesh|Grid) != 0 {
		given |= Cloud
	}
	return given & o.Takes
}

var table = map[string]*Operation{}

func register(operation Operation) { table[operation.Name] = &operation }

// Lookup returns nil if there is no operation of that name.
func Lookup(name string) *Operation { return table[name] }

// All returns the table, by name.
func All() (all []*Operation) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		all = append(all, table[name])
	}
	return all
}
