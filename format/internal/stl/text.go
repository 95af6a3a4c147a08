package stl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const textRowBytes = 3 * polygon.NumberBytes

// words reads a text file word by word, since programs differ in where they break its lines.
type words struct {
	*text.Lines
	rest []byte // of the latest line
}

func (w *words) next() (word []byte, err error) {
	for {
		if word, w.rest = polygon.CutWord(w.rest); len(word) > 0 {
			return word, nil
		}
		if w.rest, err = w.Next(); err != nil {
			return nil, err
		}
	}
}

type keyword int

const (
	solid keyword = iota
	endSolid
	facet
	vertex
)

// nextKeyword skips the words that say nothing of the vertices, and the names of solids.
func (w *words) nextKeyword() (keyword, error) {
	for afterEnd := false; ; {
		word, err := w.next()
		switch {
		case err != nil:
			return 0, err
		case is(word, "vertex"):
			return vertex, nil
		case is(word, "facet") && !afterEnd:
			return facet, nil
		case is(word, "solid") && !afterEnd:
			w.rest = nil
			return solid, nil
		case is(word, "solid") || is(word, "endsolid"):
			w.rest = nil
			return endSolid, nil
		}
		afterEnd = is(word, "end") // Older programs write "end facet" and "end solid".
	}
}

func is(word []byte, keyword string) bool {
	return len(word) == len(keyword) && bytes.EqualFold(word, []byte(keyword))
}

func openText(file *io.SectionReader) (*table.Table, error) {
	count, err := countVertices(&words{Lines: text.NewLines(file)})
	if err != nil {
		return nil, err
	}
	start := func(context.Context) (table.Pass, error) {
		w := &words{Lines: text.NewLines(file)}
		return table.Pass{Parts: []table.Fill{polygon.EachRow(textRowBytes, w.readVertex)}}, nil
	}
	return &table.Table{Rows: count, Strides: []int{textRowBytes}, Points: record.Column{Type: record.Float64}.Repeat(3), Start: start}, nil
}

// countVertices also checks that each facet has three, and that the last solid ends.
func countVertices(w *words) (int, error) {
	count, promised := 0, 0
	for begun, ended := false, false; ; begun = true {
		found, err := w.nextKeyword()
		switch atEnd := errors.Is(err, table.ErrTruncated); {
		case atEnd && ended:
			return count, nil
		case atEnd && !begun:
			return 0, errors.New("this is neither binary STL nor text with a solid and its facets; export it again")
		case atEnd:
			return 0, fmt.Errorf("there is no endsolid: %w", err)
		case err != nil:
			return 0, err
		case (found == vertex) != (count < promised):
			return 0, w.Locate(errors.New("a facet must have three vertices, with spaces between the words; export triangles"))
		case found == vertex:
			count++
		case found == facet:
			promised += 3
		}
		ended = found == endSolid
	}
}

func (w *words) readVertex(row []byte) error {
	for {
		found, err := w.nextKeyword()
		if err != nil {
			return err
		}
		if found == vertex {
			w.rest, err = polygon.ParseNumbers(row, w.rest)
			return w.Locate(err)
		}
	}
}
