package shader

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
)

// MaxProgramBytes is the size of the largest file that may hold a user's kernel.
const MaxProgramBytes = 128 << 10

// Error is a fault in a user's kernel, or in what was given for one of its names.
type Error struct {
	// File is the name that the kernel was given.
	File string
	// Line and Column count from 1, and columns are characters.
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Place is a byte of a Program's Text.
type Place int

// Errorf returns an *Error.
func (p *Program) Errorf(at Place, format string, args ...any) error {
	line, column := p.lineAndColumn(at)
	return &Error{File: p.File, Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

func (p *Program) lineAndColumn(at Place) (line, column int) {
	before := p.Text[:min(int(at), len(p.Text))]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

// located turns a fault of the tokenizer into an *Error.
func (p *Program) located(err error) error {
	if f, ok := errors.AsType[*fault](err); ok {
		return p.Errorf(Place(f.offset), "%s", f.complaint)
	}
	return err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// setText decodes a file as any editor may have saved it. Comments become spaces, so all else keeps its line and column.
func (p *Program) setText(source string) error {
	if len(source) > MaxProgramBytes {
		return p.Errorf(0, "a kernel may have %d KiB; is this the right file?", MaxProgramBytes>>10)
	}
	if strings.HasPrefix(source, "\xff\xfe") || strings.HasPrefix(source, "\xfe\xff") {
		source, _ = utf.UTF16(utf.LittleEndian, utf.UseBOM).NewDecoder().String(source) // what is invalid becomes U+FFFD
	}
	text, unclosed := withoutComments(lineEnds.Replace(strings.TrimPrefix(source, "\ufeff")))
	p.Text = text
	if at := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r != '\n' && unicode.IsControl(r) }); at >= 0 {
		return p.Errorf(Place(at), "this is not text; save the kernel as UTF-8")
	}
	if unclosed >= 0 {
		return p.Errorf(unclosed, "this comment is never closed")
	}
	return nil
}

// withoutComments also turns all that WGSL takes as blank into spaces. Unclosed is the start of an endless comment, or -1.
func withoutComments(source string) (text string, unclosed Place) {
	var out strings.Builder
	depth, inLine := 0, false
	for at := 0; at < len(source); {
		r, size := utf8.DecodeRuneInString(source[at:])
		switch rest := source[at:]; {
		case r == '\n':
			inLine = false
			out.WriteByte('\n')
		case !inLine && strings.HasPrefix(rest, "/*"):
			if depth == 0 {
				unclosed = Place(out.Len())
			}
			depth, size = depth+1, 2
			out.WriteString("  ")
		case depth > 0 && strings.HasPrefix(rest, "*/"):
			depth, size = depth-1, 2
			out.WriteString("  ")
		case depth == 0 && strings.HasPrefix(rest, "//"):
			inLine = true
			out.WriteByte(' ')
		case inLine || depth > 0 || unicode.Is(unicode.Pattern_White_Space, r):
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
		at += size
	}
	if depth == 0 {
		unclosed = -1
	}
	return out.String(), unclosed
}
