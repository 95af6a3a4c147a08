package text

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	errFewValues  = errors.New("there are fewer values than the header declares; the line is damaged or the file cut short")
	errManyValues = errors.New("there are more values than the header declares; correct its fields or counts")
)

// linesPerTask is enough to outweigh starting a goroutine.
const linesPerTask = 512

// Rows returns a Fill that parses each of the next lines into a packed row of the given types, on all cores.
func (l *Lines) Rows(types []record.Type) table.Fill {
	stride := 0
	for _, t := range types {
		stride += t.Size()
	}
	return l.ParsedRows(stride, func(row, line []byte) error { return parseRow(row, types, line) })
}

// ParsedRows is ParseRows for the next lines that are not comments.
func (l *Lines) ParsedRows(stride int, parse func(row, line []byte) error) table.Fill {
	next := func() ([]byte, int, error) {
		line, err := l.NextData()
		if err != nil {
			err = fmt.Errorf("the header promises more rows, but %w", err)
		}
		return line, l.number, err
	}
	return ParseRows(next, stride, parse)
}

// ParseRows returns a Fill that parses each line that next gives into a row of stride bytes, on all cores.
func ParseRows(next func() (line []byte, number int, err error), stride int, parse func(row, line []byte) error) table.Fill {
	var tasks []*batch
	return func(rows []byte) error {
		taskBytes := stride * max(linesPerTask, len(rows)/stride/(4*runtime.GOMAXPROCS(0)))
		var parsing sync.WaitGroup
		var readErr error
		used := 0
		for ; len(rows) > 0 && readErr == nil; used++ {
			if used == len(tasks) {
				tasks = append(tasks, &batch{})
			}
			task, to := tasks[used], rows[:min(taskBytes, len(rows))]
			rows = rows[len(to):]
			readErr = task.read(next, len(to)/stride)
			parsing.Go(func() { task.parse(to, stride, parse) })
		}
		parsing.Wait()
		var first error
		for _, task := range tasks[:used] {
			first = cmp.Or(first, task.err)
		}
		return cmp.Or(first, readErr)
	}
}

// A batch is a copy of some lines, which one goroutine parses while the next are read.
type batch struct {
	text  []byte
	lines []span
	err   error
}

type span struct{ start, end, number int }

func (b *batch) read(next func() ([]byte, int, error), count int) error {
	b.text, b.lines, b.err = b.text[:0], b.lines[:0], nil
	for range count {
		line, number, err := next()
		if err != nil {
			return err
		}
		b.lines = append(b.lines, span{len(b.text), len(b.text) + len(line), number})
		b.text = append(b.text, line...)
	}
	return nil
}

func (b *batch) parse(rows []byte, stride int, parse func(row, line []byte) error) {
	for i, line := range b.lines {
		if err := parse(rows[i*stride:], b.text[line.start:line.end]); err != nil {
			b.err = atLine(line.number, err)
			return
		}
	}
}

func parseRow(row []byte, types []record.Type, line []byte) (err error) {
	for _, t := range types {
		if line, err = ParseNext(row, t, line); err != nil {
			return err
		}
		row = row[t.Size():]
	}
	return CheckLineEnd(line)
}

// ParseNext is Parse on the first word of line. It returns the rest of the line.
func ParseNext(to []byte, t record.Type, line []byte) ([]byte, error) {
	word, rest := CutWord(line)
	if len(word) == 0 {
		return nil, errFewValues
	}
	return rest, Parse(to, t, word)
}

// CheckLineEnd refuses anything but a comment after a row's last value.
func CheckLineEnd(rest []byte) error {
	if word, _ := CutWord(rest); len(word) > 0 && word[0] != '#' {
		return errManyValues
	}
	return nil
}
