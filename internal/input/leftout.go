package input

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// LeftOut maps the places of the files that folders and globs hold beside their inputs to their paths.
type LeftOut map[string]string

// Warnings has a line that counts the files, if there are any.
func (l LeftOut) Warnings() []string {
	const mostNames = 3
	if len(l) == 0 {
		return nil
	}
	paths := slices.SortedFunc(maps.Values(l), CompareNames)
	if len(paths) > mostNames {
		paths = append(paths[:mostNames], "...")
	}
	return []string{fmt.Sprintf("left out %s that no cloud or mesh was found in (%s); to read such a file, name it",
		english.Plural(len(l), "file", ""), strings.Join(paths, ", "))}
}

// IsBatchReport reports whether a file is named like the report that a batch writes beside its outputs.
func IsBatchReport(name string) bool {
	return strings.HasPrefix(name, "report") && strings.HasSuffix(name, ".jsonl")
}

// paperwork matches the names of the text files that data sets keep beside their clouds.
var paperwork = regexp.MustCompile(`(?i)^((readme|licen[cs]e|calib|timestamps).*|notes|poses|times|cameras|images)\.txt$`)

// isInput goes by a file's extension, so that a damaged cloud fails and is not passed over. Only paperwork must show points.
func isInput(path string) bool {
	return format.HasKnownExtension(path) && (!paperwork.MatchString(filepath.Base(path)) || holdsPoints(path))
}

// holdsPoints tells points from prose, and from the poses and matrices that would also read as a few.
func holdsPoints(path string) bool {
	ctx := context.Background()
	file, err := format.Open(ctx, path, format.Options{})
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	for piece, err := range file.Pieces(ctx) {
		if err != nil || piece.Len() == 0 || isCalibration(piece) {
			return false
		}
		break
	}
	_, notPoses := format.ReadPoses(path)
	_, notAffine := format.ReadAffine(path)
	return notPoses != nil && notAffine != nil
}

// isCalibration knows a camera's matrix, and rows that are each a whole matrix or list of parameters.
func isCalibration(rows *geom.Cloud) bool {
	const mostRows, matrixValues = 32, 12
	if rows.Len() == 3 && rows.Point(2) == (geom.Vec3{2: 1}) && rows.Point(1)[0] == 0 && rows.Point(0)[2] != 0 {
		return true
	}
	return rows.Len() <= mostRows && 3+len(rows.Colors)/rows.Len()+len(rows.Attributes) >= matrixValues
}
