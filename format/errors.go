package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/table"
)

var (
	// ErrUnknownFormat reports a file that is in no format that the call reads, or an extension that cannot hold the value.
	ErrUnknownFormat = table.ErrUnknownFormat
	// ErrVersion reports a file that a newer Voxcast saved in a form that this one does not know.
	ErrVersion = table.ErrVersion
	// ErrVolume reports a file that Open cannot take as points, and that [ReadVolume] reads.
	ErrVolume = table.ErrVolume
)

// inFile names the file in an error, once and on one line.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path)
	}
	return fmt.Errorf("%s: %w", path, table.WithoutPath(err))
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
