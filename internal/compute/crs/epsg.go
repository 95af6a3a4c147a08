package crs

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
)

// packedTable is made by scripts/epsg-table.py, which describes it, from the EPSG Geodetic Parameter Dataset of IOGP.
//
//go:embed epsg.txt.gz
var packedTable []byte

var table = sync.OnceValue(func() string {
	var text strings.Builder
	unpacked, err := gzip.NewReader(bytes.NewReader(packedTable))
	if err == nil {
		_, err = io.Copy(&text, unpacked) //nolint:gosec // It is our own table.
	}
	if err != nil {
		panic(err)
	}
	return text.String()
})

var reference = regexp.MustCompile(`,#\d+`)

// textOf returns the well-known text on a line of the table, or "".
func textOf(code string) string {
	_, rest, _ := strings.Cut(table(), "\n"+code+"\t")
	line, _, _ := strings.Cut(rest, "\n")
	return reference.ReplaceAllStringFunc(line, func(inner string) string { return "," + textOf(inner[len(",#"):]) })
}

// TextOfCode returns the well-known text of the system that has an EPSG code, or "" if that is not known.
func TextOfCode(code int) string {
	if code <= 0 {
		return ""
	}
	return textOf(fmt.Sprint(code))
}

// partOfCode returns the element, such as a DATUM, that has an EPSG code in one of the table's systems, or nil.
func partOfCode(keyword string, code int) *node {
	if code <= 0 {
		return nil
	}
	for line := range strings.Lines(table()) {
		if !strings.Contains(line, keyword) || !strings.Contains(line, fmt.Sprintf(`"%d"]`, code)) {
			continue
		}
		if part := parse(line).find(keyword); part != nil && part.code() == fmt.Sprint(code) {
			return part
		}
	}
	return nil
}
