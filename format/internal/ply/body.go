package ply

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// maxListLength is far above the longest triangle strips of scanned models.
const maxListLength = 1 << 28

// noList asks body.row to keep none of a row's lists.
const noList = -1

// body reads the rows that follow a header, in order.
type body interface {
	// row reads one row. It packs the single values into record, and returns the list that is property number keep.
	row(e *element, record []byte, keep int) ([]int64, error)
	// fixedRows is a faster way to read an element without lists.
	fixedRows(e *element) table.Fill
	// checkEnd is called after the last element.
	checkEnd() error
}

// rowsOf returns a Fill of e's single values.
func rowsOf(b body, e *element) table.Fill {
	if !e.hasLists() {
		return b.fixedRows(e)
	}
	return func(rows []byte) error {
		for record := range slices.Chunk(rows, e.stride()) {
			if _, err := b.row(e, record, noList); err != nil {
				return err
			}
		}
		return nil
	}
}

// eachRow reads all of e, and gives visit the list that is property number keep.
func eachRow(ctx context.Context, b body, e *element, keep int, visit func([]int64) error) error {
	if len(e.properties) == 0 {
		return nil
	}
	record := make([]byte, e.stride())
	for row := range e.rows {
		if row%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		list, err := b.row(e, record, keep)
		if err == nil {
			err = visit(list)
		}
		if err != nil {
			return fmt.Errorf("%.40q %d of %d: %w", e.name, row+1, e.rows, err)
		}
	}
	return nil
}

func skip(ctx context.Context, b body, elements []*element) error {
	for _, e := range elements {
		if err := eachRow(ctx, b, e, noList, func([]int64) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// lists is the scratch space for a row's lists.
type lists struct {
	value [8]byte
	kept  []int64
}

// integer returns the little-endian t in l.value.
func (l *lists) integer(t record.Type) int64 {
	switch spare := 64 - 8*t.Size(); t.Kind() {
	case 'i':
		return int64(binary.LittleEndian.Uint64(l.value[:])) << spare >> spare
	case 'u':
		return int64(binary.LittleEndian.Uint64(l.value[:]) << spare >> spare)
	}
	var result [1]int64
	record.Integers(result[:], t, l.value[:])
	return result[0]
}

func (l *lists) length(t record.Type) (int, error) {
	length := l.integer(t)
	if length < 0 || length > maxListLength {
		return 0, fmt.Errorf("a list has length %d; the file is damaged", length)
	}
	return int(length), nil
}

type textBody struct {
	lines *text.Lines
	lists
}

func (b *textBody) fixedRows(e *element) table.Fill {
	types := make([]record.Type, len(e.properties))
	for i, p := range e.properties {
		types[i] = p.value
	}
	return b.lines.Rows(types)
}

func (b *textBody) row(e *element, record []byte, keep int) ([]int64, error) {
	line, err := b.lines.NextData()
	if err != nil {
		return nil, err
	}
	b.kept = b.kept[:0]
	for i, p := range e.properties {
		if p.isList() {
			line, err = b.list(p, line, i == keep)
		} else {
			line, err = text.ParseNext(record, p.value, line)
			record = record[p.value.Size():]
		}
		if err != nil {
			return nil, b.lines.Locate(err)
		}
	}
	return b.kept, b.lines.Locate(text.CheckLineEnd(line))
}

func (b *textBody) list(p property, line []byte, keep bool) ([]byte, error) {
	line, err := text.ParseNext(b.value[:], p.length, line)
	if err != nil {
		return nil, err
	}
	length, err := b.length(p.length)
	for i := 0; i < length && err == nil; i++ {
		if line, err = text.ParseNext(b.value[:], p.value, line); keep {
			b.kept = append(b.kept, b.integer(p.value))
		}
	}
	return line, err
}

func (b *textBody) checkEnd() error { return b.lines.CheckEnd() }

type binaryBody struct {
	reader    *bufio.Reader
	bigEndian bool
	lists
}

func newBinaryBody(data *io.SectionReader, encoding string) *binaryBody {
	return &binaryBody{reader: bufio.NewReaderSize(data, 64<<10), bigEndian: encoding == bigEndian}
}

func (b *binaryBody) fixedRows(*element) table.Fill { return table.FillFrom(b.reader) }

func (b *binaryBody) row(e *element, record []byte, keep int) (list []int64, err error) {
	b.kept = b.kept[:0]
	for i, p := range e.properties {
		if p.isList() {
			err = b.list(p, i == keep)
		} else {
			_, err = io.ReadFull(b.reader, record[:p.value.Size()])
			record = record[p.value.Size():]
		}
		if err != nil {
			return nil, table.EndIsTruncation(err)
		}
	}
	return b.kept, nil
}

func (b *binaryBody) list(p property, keep bool) error {
	if err := b.next(p.length); err != nil {
		return err
	}
	length, err := b.length(p.length)
	if err != nil {
		return err
	}
	if !keep {
		_, err = b.reader.Discard(length * p.value.Size())
		return err
	}
	for range length {
		if err := b.next(p.value); err != nil {
			return err
		}
		b.kept = append(b.kept, b.integer(p.value))
	}
	return nil
}

// next reads one t into b.value.
func (b *binaryBody) next(t record.Type) error {
	value := b.value[:t.Size()]
	_, err := io.ReadFull(b.reader, value)
	if b.bigEndian {
		slices.Reverse(value)
	}
	return err
}

// checkEnd accepts bytes after the last element, since exporters pad files and end them with a line feed.
func (b *binaryBody) checkEnd() error { return nil }
