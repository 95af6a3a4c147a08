package output

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Input is what a format may know when it plans a file.
type Input struct {
	// Schema is described like the cloud, and has no points.
	Schema *geom.Cloud
	// Len is the number of points, or negative if that is not known.
	Len int
	// Mesh is set if the cloud is its vertices.
	Mesh *geom.Mesh
	// Values makes a pass over the points: all of them if Complete is set, and else the first few thousand.
	Values   func(look func(piece *geom.Cloud)) error
	Complete bool
}

// Faces returns the number of triangles.
func (in Input) Faces() int {
	if in.Mesh == nil {
		return 0
	}
	return in.Mesh.Len()
}

// Planner plans a file of one format. From the first points it must make either the plan that all of them would
// give, or one that fails with record.ErrMisfit. It may return that error at once.
type Planner func(Input) (*Plan, error)

// Plan says how to write one file. Only its Layout is needed.
type Plan struct {
	Layout *record.Layout
	// Lost names what the file leaves out or changes of the points, their colours and their attributes.
	Lost []string
	// Warnings tell of what other programs will misread. Each follows the file's name in a sentence.
	Warnings []string
	// Missing, if set, replaces no-data marks in the records.
	Missing *Missing
	// FiniteOnly leaves out the points that are NaN or infinite. It is for a complete input.
	FiniteOnly bool

	// Head returns what precedes so many records, of the same length whatever their number. It is asked again at the end.
	Head func(rows int) []byte
	// Append writes the next records, if they do not go into the file as they are.
	Append func(f *File, records []byte) error
	// Look is shown the next records while they are written.
	Look func(records []byte)
	// Misfit reports whether what Look saw needs another plan.
	Misfit func() bool
	// Finish writes what follows the records.
	Finish func(f *File, rows int) error
	// Close frees what Append has taken, whether or not the file was finished.
	Close func()
}

// CountPadding returns the spaces that give a header one length, whatever the count that it states in digits.
func CountPadding(count int) string {
	const mostDigits = 19
	return strings.Repeat(" ", mostDigits-len(strconv.Itoa(count)))
}

// IsImage reports whether a cloud of so many points has rows and columns.
func IsImage(schema *geom.Cloud, points int) bool {
	return schema.Width > 0 && schema.Height > 1 && points%schema.Width == 0 && points/schema.Width == schema.Height
}

// LostAttributes names all of a cloud's attributes but the one of a given index.
func LostAttributes(cloud *geom.Cloud, kept int) []string {
	var names []string
	for i, attribute := range cloud.Attributes {
		if i != kept {
			names = append(names, strconv.Quote(attribute.Name))
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return []string{"the attribute " + names[0]}
	}
	return []string{"the attributes " + strings.Join(names, ", ")}
}

// LostBesideCoordinates names all that a cloud has for each point but the coordinates.
func LostBesideCoordinates(cloud *geom.Cloud) (lost []string) {
	if cloud.HasColor() {
		lost = append(lost, "the colours")
	}
	return append(lost, LostAttributes(cloud, -1)...)
}

// LostMark words the loss of an attribute's no-data mark.
func LostMark(a geom.NamedArray) string {
	return fmt.Sprintf("the no-data mark of %.60q (%g)", a.Name, *a.NoData)
}

// LostDigits words the rounding of coordinates.
func LostDigits(moved float64) string {
	return fmt.Sprintf("the coordinates' last digits (they move by up to %.2g)", moved)
}

// LostText words the loss of an attribute that holds words.
func LostText(a geom.NamedArray) string { return fmt.Sprintf("the text column %.60q", a.Name) }
