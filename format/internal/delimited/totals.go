package delimited

import (
	"bytes"
)

// totalLabels are what spreadsheets and their users call a row that sums up the others, in lower case.
var totalLabels = map[string]bool{
	"total": true, "totals": true, "subtotal": true, "grand total": true, "sum": true, "sums": true, "count": true,
	"average": true, "avg": true, "mean": true, "median": true, "min": true, "max": true, "minimum": true, "maximum": true,
	"summe": true, "gesamt": true, "ergebnis": true, "gesamtergebnis": true, "mittelwert": true, "somme": true, "moyenne": true,
	"totale": true, "totaal": true, "suma": true, "summa": true, "promedio": true, "合计": true, "合計": true,
}

// labelsTotal reports whether a row's first or last filled cell says that it sums up other rows.
func (s separator) labelsTotal(r textRecord) bool {
	line := trimPadding(r.text)
	if len(line) > 0 && line[0] > '9' {
		first, rest, _ := s.cut(line)
		if s == blanks && bytes.EqualFold(first, []byte("grand")) {
			first, _, _ = s.cut(rest)
		}
		if isTotalLabel(first) {
			return true
		}
	}
	return len(line) > 0 && line[len(line)-1] > '9' && isTotalLabel(line[bytes.LastIndexByte(line, byte(s))+1:])
}

func isTotalLabel(cell []byte) bool {
	var storage [16]byte
	if cell = bytes.TrimSuffix(trimPadding(cell), []byte(":")); len(cell) > len(storage) {
		return false
	}
	lower := storage[:copy(storage[:], cell)]
	for i, c := range lower {
		if c-'A' <= 'Z'-'A' {
			lower[i] += 'a' - 'A'
		}
	}
	return totalLabels[string(lower)]
}

// isTotal is false in a file whose first point has such a label, since the word is then a name or a kind of point.
func (l *layout) isTotal(r textRecord) bool {
	return l.mayHaveTotals && l.separator.labelsTotal(r)
}
