package delimited

import "bytes"

const maxColumns = 4096

// A separator is the byte between the cells of a line.
type separator byte

// blanks stands for any run of spaces and tabs.
const blanks separator = ' '

// separators are in order of preference: blanks and commas also occur inside the cells of the others.
var separators = []separator{'\t', ';', '|', blanks, ','}

// nameSeparators put the comma before blanks, since names have no decimals and may have spaces.
var nameSeparators = []separator{'\t', ';', '|', ',', blanks}

// cut returns a line's first cell, without blanks or quotes around it, and whether another cell follows.
func (s separator) cut(line []byte) (cell, rest []byte, more bool) {
	start := 0
	for start < len(line) && line[start] <= ' ' && (s != '\t' || line[start] != '\t') {
		start++
	}
	line = line[start:]
	end := 0
	if len(line) > 0 && line[0] == '"' {
		end = max(0, closingQuote(line))
	}
	if s == blanks {
		for end < len(line) && line[end] > ' ' {
			end++
		}
		rest = trimBlanks(line[end:])
		more = len(rest) > 0
	} else {
		for end < len(line) && line[end] != byte(s) {
			end++
		}
		if more = end < len(line); more {
			rest = line[end+1:]
		}
	}
	cell = trimBlanks(line[:end])
	if last := len(cell) - 1; last > 0 && (cell[0] == '"' || cell[0] == '\'') && cell[last] == cell[0] {
		cell = trimBlanks(cell[1:last])
	}
	return cell, rest, more
}

// split returns a line's cells, but no more than one past the limit, and none of a remark that follows them.
func (s separator) split(line []byte) (cells [][]byte) {
	for more := true; more && len(cells) <= maxColumns && (len(cells) == 0 || !s.isRemark(line)); {
		var cell []byte
		cell, line, more = s.cut(line)
		cells = append(cells, cell)
	}
	return cells
}

// filledCells leaves out the empty cells that end a spreadsheet's row.
func (s separator) filledCells(r textRecord) [][]byte {
	cells := s.split(r.text)
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (s separator) isRemark(rest []byte) bool {
	return s == blanks && (bytes.HasPrefix(rest, []byte("#")) || bytes.HasPrefix(rest, []byte("//")))
}

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// closingQuote returns the place of the quote that ends the cell at the start of text, or -1.
func closingQuote(text []byte) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			if i+1 == len(text) || text[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}

// endsInQuotes reports whether a line ends inside a quoted cell. A quote in the middle of a cell, as in 12" pipe, opens none.
func endsInQuotes(line []byte) bool {
	for at := 0; ; at++ {
		next := bytes.IndexByte(line[at:], '"')
		if next < 0 {
			return false
		}
		if at += next; at == 0 || (line[at-1] != ' ' && isPadding(line[at-1]) && line[at-1] != '"') {
			if next = closingQuote(line[at:]); next < 0 {
				return true
			}
			at += next
		}
	}
}

func isPadding(c byte) bool { return c <= ' ' || c == ',' || c == ';' || c == '|' || c == '"' }

// trimPadding removes the empty cells that a spreadsheet puts around a short row.
func trimPadding(line []byte) []byte {
	for len(line) > 0 && isPadding(line[0]) {
		line = line[1:]
	}
	for len(line) > 0 && isPadding(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line
}
