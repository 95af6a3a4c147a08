package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
)

// maxRecordLines limits the line breaks inside the quoted cells of one row.
const maxRecordLines = 100

// A textRecord is a line that is not blank, or several if a quoted cell spans them.
type textRecord struct {
	text []byte
	line int
}

func (r textRecord) errorf(format string, values ...any) error {
	return fmt.Errorf("line %d: %w", r.line, fmt.Errorf(format, values...))
}

// spreadsheetFault matches what a spreadsheet saves for a failed formula. It starts like a comment, but spoils a point.
var spreadsheetFault = regexp.MustCompile(`^#(N/?[ABDV]|[¡¿]?[\p{Lu}/0]+[!?])([,;|\t]| +[-\d#])`)

func (r textRecord) isComment() bool {
	text := trimBlanks(r.text)
	if text[0] == '"' && len(trimPadding(text[max(0, closingQuote(text)):])) == 0 { // A spreadsheet quotes a comment that has a comma.
		text = trimPadding(text)
	}
	return text[0] == '%' || bytes.HasPrefix(text, []byte("//")) || (text[0] == '#' && !spreadsheetFault.Match(text))
}

// count returns the number on a line that holds only a whole number, as each scan of a PTS file starts with.
func (r textRecord) count() (uint64, bool) {
	text := trimPadding(r.text)
	if !isDigits(text) {
		return 0, false
	}
	count, _ := strconv.ParseUint(string(text), 10, 64) // Too many digits give the largest count, which no file can hold.
	return count, true
}

type records struct {
	lines  *text.Lines
	joined []byte
}

// next returns a record that is valid until the next call, or io.EOF.
func (r *records) next() (textRecord, error) {
	for {
		if _, err := r.lines.Next(); errors.Is(err, table.ErrTruncated) {
			return textRecord{}, io.EOF
		} else if err != nil {
			return textRecord{}, err
		}
		var next textRecord
		next.text, next.line = r.lines.Untrimmed()
		next.text = bytes.TrimPrefix(next.text, []byte("\ufeff")) // Files that were joined keep their marks.
		switch {
		case len(trimPadding(next.text)) == 0:
		case endsInQuotes(next.text) && !next.isComment():
			return r.join(next)
		default:
			return next, nil
		}
	}
}

func (r *records) join(first textRecord) (textRecord, error) {
	r.joined = append(r.joined[:0], first.text...)
	for range maxRecordLines {
		if _, err := r.lines.Next(); errors.Is(err, table.ErrTruncated) || len(r.joined) > sampleBytes {
			break
		} else if err != nil {
			return textRecord{}, err
		}
		more, _ := r.lines.Untrimmed()
		if r.joined = append(append(r.joined, ' '), more...); !endsInQuotes(r.joined) {
			return textRecord{r.joined, first.line}, nil
		}
	}
	return textRecord{}, first.errorf("a quotation mark is not closed; close it or remove it")
}

// pointRows picks the records that are points, and holds them to the counts that the file states.
type pointRows struct {
	records
	*layout
	// scan is the line of the latest count, promised that count, and seen the rows since.
	scan           textRecord
	promised, seen uint64
	// uncounted and totals are the rows that have been left out so far.
	uncounted, totals leftOut
}

type leftOut struct{ rows, firstLine int }

func (l *leftOut) add(r textRecord) { l.rows, l.firstLine = l.rows+1, cmp.Or(l.firstLine, r.line) }

// warn tells of the rows that a whole pass has left out.
func (p *pointRows) warn(cloud *table.Table) {
	if left := p.uncounted; left.rows > 0 {
		cloud.Warnf("has %s past a count, left out from line %d on; correct or remove the count to have all points", english.Plural(left.rows, "point", ""), left.firstLine)
	}
	if left := p.totals; left.rows > 0 {
		cloud.Warnf("has %s labelled as a total or the like, left out from line %d on; if that is a point, give it another name", english.Plural(left.rows, "row", ""), left.firstLine)
	}
}

func (l *layout) newRows(file *io.SectionReader) *pointRows {
	return &pointRows{records: records{lines: text.NewLines(file)}, layout: l}
}

// nextPoint returns io.EOF only at the end of a sound file.
func (p *pointRows) nextPoint() (textRecord, error) {
	for {
		next, err := p.next()
		if errors.Is(err, io.EOF) && p.seen < p.promised {
			return next, p.scan.errorf("the count is %d points, but only %d follow; correct it, or else %w", p.promised, p.seen, table.ErrTruncated)
		}
		switch {
		case err != nil:
			return next, err
		case next.line < p.firstLine || p.isSkipped(next):
			continue
		case p.isTotal(next):
			p.totals.add(next)
			continue
		case !p.counted:
			return next, nil
		}
		if count, ok := next.count(); ok {
			if p.seen < p.promised {
				return next, next.errorf("a new count comes after only %d of the %d points that line %d counts; correct that line", p.seen, p.promised, p.scan.line)
			}
			p.scan, p.promised, p.seen = textRecord{line: next.line}, count, 0
			continue
		}
		// Some writers count one short. Other readers leave that row out, and so does this one.
		if p.seen++; p.seen <= p.promised {
			return next, nil
		} else if p.seen > p.promised+1 {
			return next, next.errorf("there are more points than the %d that line %d counts; correct or remove that line", p.promised, p.scan.line)
		}
		p.uncounted.add(next)
	}
}

// isSkipped reports whether a record is a comment, or the header again, as in files that were joined.
func (l *layout) isSkipped(r textRecord) bool {
	if isDigit(r.text[0]) && (l.header == nil || l.header.text[0] != r.text[0]) {
		return false
	}
	if l.header != nil && bytes.Equal(r.text, l.header.text) {
		return true
	}
	isPointName := l.header != nil && !l.header.isComment() && !isCoordinate(l.header.names[0]) && len(r.text) > 1 && r.text[0] == '#' && isDigit(r.text[1])
	return r.isComment() && !isPointName
}
