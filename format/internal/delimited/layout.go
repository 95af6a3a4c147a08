package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/text"
)

// The first sampleRecords, or sampleBytes if that is less, decide a file's layout.
const (
	sampleRecords = 1000
	sampleBytes   = 1 << 20
)

var errNoRows = errors.New("no line near the start holds three numbers or names x, y and z, so this is not a list of points")

// A layout says where a file's points are, and how they are written.
type layout struct {
	header    *header
	separator separator
	// firstLine is that of the first point, or of its count if the file is counted.
	firstLine int
	counted   bool
	// mayHaveTotals says that a row which is labelled as a total is one.
	mayHaveTotals bool
	// width is the number of cells in a row.
	width int
	// sample holds the first points.
	sample []textRecord
	// guess is a warning, if the columns have no names and their values allow more than one reading.
	guess string
}

func readSample(file *io.SectionReader) (sample []textRecord, err error) {
	source := records{lines: text.NewLines(file)}
	for size := 0; len(sample) < sampleRecords && size < sampleBytes; {
		next, err := source.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		sample, size = append(sample, textRecord{bytes.Clone(next.text), next.line}), size+len(next.text)
	}
	return sample, nil
}

func findLayout(sample []textRecord) (*layout, error) {
	l := &layout{}
	body := sample
	for i, r := range sample {
		if !r.isComment() && slices.ContainsFunc(separators, r.isAllNumbers) {
			break
		}
		// A header that comes again after points is that of a joined file, and a comment does not displace a header.
		if l.header != nil && (bytes.Equal(r.text, l.header.text) || (r.isComment() && !l.header.isComment())) {
			continue
		}
		if h := asHeader(r); h != nil {
			l.header, body = h, sample[i+1:]
		} else if l.header != nil && !r.isComment() && slices.ContainsFunc(separators, r.couldBePoint) {
			break
		}
	}
	body = slices.DeleteFunc(slices.Clone(body), l.isSkipped)
	l.chooseSeparator(body)
	if l.header != nil && l.header.isRemarkOn(l.width) {
		l.header = nil
	}
	first := slices.IndexFunc(body, l.startsPoints)
	if first < 0 {
		first = len(body)
	}
	start := first
	for ; start > 0; start-- {
		if _, ok := body[start-1].count(); !ok {
			break
		}
	}
	l.counted = start < first
	if l.header != nil {
		l.width = len(l.header.names)
	} else if start > 0 && first < len(body) {
		l.header = l.unknownHeader(body[start-1])
	}
	switch {
	case l.width > maxColumns:
		return nil, fmt.Errorf("there are more columns than the limit of %d; export fewer", maxColumns)
	case start < len(body):
		l.firstLine = body[start].line
	case l.header == nil:
		return nil, errNoRows
	default:
		l.firstLine = sample[len(sample)-1].line + 1
	}
	l.mayHaveTotals = first < len(body) && !l.separator.labelsTotal(body[first])
	l.sample = slices.DeleteFunc(body[first:], func(r textRecord) bool {
		_, isCount := r.count()
		return isCount || l.isTotal(r)
	})
	return l, nil
}

// isRemarkOn reports whether a line such as "# x y z in metres" only speaks of rows of some width, in their usual order.
func (h *header) isRemarkOn(width int) bool {
	if width == 0 || width == len(h.names) || (!h.isComment() && width > len(axisNames)) {
		return false
	}
	columns, err := h.coordinates()
	return err != nil || (slices.IsSorted(columns) && columns[2]-columns[0] == 2)
}

// tally counts a record's cells that are numbers, and those that are other text.
func (r textRecord) tally(s separator) (cells, numbers, words int) {
	for _, cell := range s.split(r.text) {
		cells++
		if isNumber(cell) {
			numbers++
		} else if len(cell) > 0 {
			words++
		}
	}
	return cells, numbers, words
}

func (r textRecord) isAllNumbers(s separator) bool {
	_, numbers, words := r.tally(s)
	return numbers >= 3 && words == 0
}

func (r textRecord) couldBePoint(s separator) bool {
	_, numbers, _ := r.tally(s)
	return numbers >= 3
}

// chooseSeparator takes the separator and width that make points of the most records.
func (l *layout) chooseSeparator(body []textRecord) {
	l.separator = blanks
	most := 0
	for _, s := range separators {
		votes := map[int]int{}
		for _, r := range body {
			if !r.couldBePoint(s) {
				continue
			}
			cells := s.split(r.text)
			if s == '\t' && slices.ContainsFunc(cells, holdsSeveralNumbers) {
				continue
			}
			width := len(cells)
			if votes[width]++; l.header != nil && width == len(l.header.names) {
				votes[width]++
			}
			// Of two widths that tie, the later is more likely that of the points, and the earlier that of a title.
			if votes[width] > most || (votes[width] == most && s == l.separator) {
				most, l.separator, l.width = votes[width], s, width
			}
		}
	}
	for _, s := range separators {
		if most == 0 && len(body) > 0 && l.header != nil && len(s.split(body[0].text)) == len(l.header.names) {
			l.separator = s
			break
		}
	}
}

func holdsSeveralNumbers(cell []byte) bool {
	_, numbers, words := textRecord{text: cell}.tally(blanks)
	return numbers > 1 && words == 0 && !isNumber(cell)
}

// startsPoints tells a point, even a damaged one, from a title, a row of units or a count.
func (l *layout) startsPoints(r textRecord) bool {
	if _, isCount := r.count(); isCount {
		return false
	}
	cells, numbers, words := r.tally(l.separator)
	if l.header != nil {
		return numbers > 0 || slices.ContainsFunc(separators, r.couldBePoint)
	}
	leads := isNumber(l.separator.split(r.text)[0])
	return (numbers >= 3 && cells == l.width) || (numbers >= 2 && leads && numbers > words) ||
		(numbers >= 2 && cells == l.width && numbers > words && l.separator != blanks) || slices.ContainsFunc(separators, r.isAllNumbers)
}

// unknownHeader returns the line above the points if it names their columns, though not x and y, and nil if it is a title.
func (l *layout) unknownHeader(r textRecord) *header {
	h := newHeader(r, l.separator)
	if len(h.names) != l.width {
		return nil
	}
	filled := len(slices.DeleteFunc(slices.Clone(h.written), func(name string) bool { return name == "" }))
	if (l.separator != blanks && filled >= 3) || slices.ContainsFunc(h.names, text.IsCoordinate) {
		return h
	}
	return nil
}
