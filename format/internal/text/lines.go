// Package text reads the lines of headers, and turns lines of numbers into binary rows.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	maxLineBytes   = 16 << 20
	maxHeaderBytes = 1 << 20
	bufferBytes    = 64 << 10
)

// Decode returns r as UTF-8, following its byte-order mark if it has one.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Lines reads the lines of a file that are not blank. They may end in LF, CRLF or CR.
type Lines struct {
	file    *io.SectionReader
	scanner *bufio.Scanner
	number  int
	offset  int64
	bareCR  bool // whether the first line ended in CR alone; then an LF after a CR may be binary data
	// inHeader allows NUL bytes, which some exporters leave in comments. A header that is zeroed never ends.
	inHeader bool
}

var errNUL = errors.New("this is not text: it has NUL bytes, as an unfinished copy or UTF-16 without a byte-order mark has; copy the file again, or save it as UTF-8 text")

// NewLines reads file from its start.
func NewLines(file *io.SectionReader) *Lines {
	source := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), bufferBytes)
	lines := &Lines{file: file, scanner: bufio.NewScanner(Decode(source))}
	lines.scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	lines.scanner.Split(lines.split)
	return lines
}

func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data)
	if !l.inHeader && bytes.IndexByte(data[:end], 0) >= 0 {
		return 0, nil, atLine(l.number+1, errNUL)
	}
	if len(data) == 0 || (end+1 >= len(data) && !atEOF) {
		return 0, nil, nil
	}
	advance = min(end+1, len(data))
	if advance < len(data) && data[end] == '\r' {
		l.bareCR = l.bareCR || (l.number == 0 && data[advance] != '\n')
		if !l.bareCR && data[advance] == '\n' {
			advance++
		}
	}
	l.number++
	l.offset += int64(advance)
	return advance, data[:end], nil
}

// lineEnd returns the place of the first LF or CR, or len(data). Short windows keep the search linear if one never occurs.
func lineEnd(data []byte) int {
	const windowBytes = 256
	for start := 0; start < len(data); start += windowBytes {
		window := data[start:min(start+windowBytes, len(data))]
		feed := bytes.IndexByte(window, '\n')
		if feed >= 0 {
			window = window[:feed]
		}
		if ret := bytes.IndexByte(window, '\r'); ret >= 0 {
			return start + ret
		}
		if feed >= 0 {
			return start + feed
		}
	}
	return len(data)
}

// Untrimmed returns the latest line with the blanks at its ends, and its number.
func (l *Lines) Untrimmed() (line []byte, number int) { return l.scanner.Bytes(), l.number }

// Next returns the next line, trimmed and valid until the next call, or table.ErrTruncated if there is none.
func (l *Lines) Next() ([]byte, error) {
	for l.scanner.Scan() {
		if line := bytes.TrimSpace(l.scanner.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is longer than the limit of %d bytes", l.number+1, maxLineBytes)
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("after line %d %w", l.number, table.ErrTruncated)
}

// NextData is Next without the lines that are comments.
func (l *Lines) NextData() ([]byte, error) {
	for {
		if line, err := l.Next(); err != nil || line[0] != '#' {
			return line, err
		}
	}
}

// ReadHeader gives the words of each line to take, until that reports the last one.
func (l *Lines) ReadHeader(take func(words []string) (last bool, err error)) error {
	l.inHeader = true
	defer func() { l.inHeader = false }()
	for l.offset <= maxHeaderBytes {
		line, err := l.Next()
		if err != nil {
			return fmt.Errorf("the header does not end: %w", err)
		}
		words := strings.Fields(strings.ReplaceAll(string(line), "\x00", " "))
		if len(words) == 0 {
			continue
		}
		last, err := take(words)
		if err != nil && l.offset == l.file.Size() {
			err = fmt.Errorf("%w, or %w", err, table.ErrTruncated)
		}
		if err != nil || last {
			return l.Locate(err)
		}
	}
	return fmt.Errorf("the header is longer than the limit of %d bytes", maxHeaderBytes)
}

// Locate puts the number of the latest line before an error.
func (l *Lines) Locate(err error) error { return atLine(l.number, err) }

func atLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", number, err)
}

// Binary returns the bytes that follow the latest line.
func (l *Lines) Binary() (*io.SectionReader, error) {
	var first [1]byte
	if _, err := l.file.ReadAt(first[:], 0); err != nil {
		return nil, err
	}
	if first[0] >= 0xef {
		return nil, errors.New("a text editor has saved this binary file with a byte-order mark, which damages it; export it again")
	}
	return io.NewSectionReader(l.file, l.offset, l.file.Size()-l.offset), nil
}

// CheckEnd refuses rows of numbers past those that the header counted.
func (l *Lines) CheckEnd() error {
	line, err := l.NextData()
	if errors.Is(err, table.ErrTruncated) {
		return nil
	}
	if err != nil {
		return err
	}
	if word, _ := CutWord(line); Parse(make([]byte, 8), record.Float64, word) == nil {
		return l.Locate(errors.New("there are more rows than the header counts; correct its count"))
	}
	return nil
}
