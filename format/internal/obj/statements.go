package obj

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
)

// maxStatementBytes limits a line together with its continuations.
const maxStatementBytes = 16 << 20

type kind int

const (
	other kind = iota
	vertex
	normal
	face
	points
	texture
	polyline
	surface
	bareNumbers
	endOfFile
)

// statements reads a file's lines without its comments, joining those that end in a backslash.
type statements struct {
	*text.Lines
	joined []byte
}

func newStatements(file *io.SectionReader) *statements {
	return &statements{Lines: text.NewLines(file)}
}

// next returns a statement's kind and what follows its keyword, which is valid until the next call.
func (s *statements) next() (kind, []byte, error) {
	line, err := s.NextData()
	if err == nil && line[len(line)-1] == '\\' {
		line, err = s.join(line)
	} else if errors.Is(err, table.ErrTruncated) {
		return endOfFile, nil, nil
	}
	if err != nil {
		return other, nil, err
	}
	line, _ = text.CutComment(line)
	keyword, rest := text.CutWord(line)
	return kindOf(keyword), rest, nil
}

func (s *statements) join(line []byte) (_ []byte, err error) {
	s.joined = s.joined[:0]
	for {
		part, continued := bytes.CutSuffix(line, []byte(`\`))
		if s.joined = append(append(s.joined, part...), ' '); len(s.joined) > maxStatementBytes {
			return nil, s.Locate(fmt.Errorf("the continued line is longer than the limit of %d bytes", maxStatementBytes))
		}
		if _, hasComment := text.CutComment(part); !continued || hasComment {
			return s.joined, nil
		}
		if line, err = s.Next(); err != nil {
			return nil, err
		}
	}
}

// nextOf skips to a statement that an earlier pass has counted.
func (s *statements) nextOf(want kind) ([]byte, error) {
	for {
		switch got, rest, err := s.next(); {
		case err != nil || got == want:
			return rest, err
		case got == endOfFile:
			return nil, table.ErrTruncated
		}
	}
}

func kindOf(keyword []byte) kind {
	switch string(keyword) {
	case "v", "V":
		return vertex
	case "vn", "VN", "Vn":
		return normal
	case "f", "F", "fo":
		return face
	case "p", "P":
		return points
	case "vt", "VT", "Vt", "usemtl", "USEMTL":
		return texture
	case "l", "L":
		return polyline
	case "surf", "SURF":
		return surface
	}
	if len(keyword) > 0 && strings.IndexByte("0123456789+-.", keyword[0]) >= 0 {
		return bareNumbers
	}
	return other
}
