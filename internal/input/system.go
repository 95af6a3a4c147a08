package input

import (
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxcast/voxcast/internal/compute/crs"
)

// ParseSystem returns the well-known text of an EPSG code, or that in a file.
func ParseSystem(word string) (string, error) {
	if strings.HasPrefix(strings.ToUpper(word), "EPSG:") {
		return crs.Text(word)
	}
	const mostBytes = 60 << 10 // A record of LAS holds little more.
	if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return "", errors.New("give a code such as EPSG:2992, or a .wkt or .prj file of up to 60 KiB that exists")
	}
	file, err := os.Open(word)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", err
	}
	return crs.Text(string(text))
}
