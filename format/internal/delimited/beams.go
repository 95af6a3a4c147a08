package delimited

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const nameBeamColumns = "put a line above the numbers that names the columns, such as elevation,azimuth"

var (
	elevationKey = angleKey("el|elev|elevation|vert|vertical|altitude|pitch|inclination")
	azimuthKey   = angleKey("az|azim|azimuth|azimuthal|horiz|horizontal|rot|yaw")
	radians      = regexp.MustCompile(`(?i)(^|[^a-z])rad(ians?)?($|[^a-z])`)
	degrees      = regexp.MustCompile(`(?i)(^|[^a-z])deg(rees?)?($|[^a-z])|°`)
	// degreeSign may follow a number. U+FFFD matches the sign in an 8-bit encoding.
	degreeSign = regexp.MustCompile(`(\d) ?(°|º|\x{fffd}|deg(rees)?\b)`)
	// damagedNumber starts like an angle, and so is no title.
	damagedNumber = regexp.MustCompile(`^[-+−]?\d\S*$`)
)

func angleKey(names string) *regexp.Regexp {
	return regexp.MustCompile(`^(beam|laser)?(` + names + `)(angle|offset|correction|s)*(degrees?|rad|radians?)?$`)
}

// A beamTable says where the angles are in its rows. An azimuth of -1 is none.
type beamTable struct {
	rows                      []textRecord
	separator                 separator
	width, elevation, azimuth int
}

// ReadBeams reads a LiDAR's beams from a table with a row for each, or from one line of elevations.
func ReadBeams(file *io.SectionReader) ([]geom.Beam, error) {
	above, rows, err := splitBeamRecords(file)
	if err != nil {
		return nil, err
	}
	table, named := namedBeamTable(above, rows)
	if !named {
		if table, err = unnamedBeamTable(above, rows); err != nil {
			return nil, err
		}
	}
	says := func(unit *regexp.Regexp) bool {
		return slices.ContainsFunc(above, func(r textRecord) bool { return unit.Match(r.text) })
	}
	scale := 1.0
	if says(radians) && says(degrees) {
		return nil, errors.New("the lines above the numbers name both degrees and radians; keep the angles in one unit, and name only that")
	} else if says(radians) {
		scale = 180 / math.Pi
	}
	beams, err := table.beams(scale)
	const fewBeams = 4
	isSteep := func(beam geom.Beam) bool { return math.Abs(beam.Elevation) > math.Pi/2 }
	if len(beams) > fewBeams && !says(radians) && !says(degrees) && !slices.ContainsFunc(beams, isSteep) {
		return nil, errors.New("the elevations are so small that they may be radians; name their column elevation (deg) or elevation (rad)")
	}
	return beams, err
}

// splitBeamRecords returns the lines above the first beam, and the beams' rows without comments.
func splitBeamRecords(file *io.SectionReader) (above, rows []textRecord, err error) {
	source := records{lines: text.NewLines(file)}
	for {
		r, err := source.next()
		switch {
		case errors.Is(err, io.EOF) && len(rows) == 0:
			return nil, nil, errors.New("there are no beams; give a line for each, with its elevation in degrees")
		case errors.Is(err, io.EOF):
			return above, rows, nil
		case err != nil:
			return nil, nil, err
		case bytes.IndexByte(r.text, 0) >= 0:
			return nil, nil, r.errorf("this is not text, or is UTF-16 without a byte-order mark; save the beam table as CSV in UTF-8")
		case len(rows) > geom.MaxImageSide:
			return nil, nil, r.errorf("there are more beams than the limit of %d; give a beam table, not a cloud", geom.MaxImageSide)
		}
		r.text = degreeSign.ReplaceAll(r.text, []byte("$1"))
		switch {
		case len(rows) == 0 && (r.isComment() || !r.startsBeams(above)):
			above = append(above, r)
		case !r.isComment():
			rows = append(rows, r)
		}
	}
}

// startsBeams tells a beam, even a damaged one, from a title or a header.
func (r textRecord) startsBeams(above []textRecord) bool {
	r.text = bytes.Trim(r.text, "[] ")
	const headerLines = 2 // names, and perhaps units
	if table, named := namedBeamTable(above[max(0, len(above)-headerLines):], []textRecord{r}); named && isNumber(table.separator.split(r.text)[table.elevation]) {
		return true
	}
	return damagedNumber.Match(trimPadding(r.text)) || slices.ContainsFunc(separators, func(s separator) bool {
		_, numbers, words := r.tally(s)
		return numbers > words
	})
}

// namedBeamTable follows the last line that names an elevation and fits the first row, with the separator that gives it most columns.
func namedBeamTable(above, rows []textRecord) (table beamTable, found bool) {
	for _, r := range slices.Backward(above) {
		for _, s := range nameSeparators {
			h := newHeader(r, s)
			elevation, cells := slices.IndexFunc(h.names, elevationKey.MatchString), len(s.split(rows[0].text))
			isCut := len(h.names) > 1 || !bytes.ContainsAny(r.text, ",;")
			if elevation >= 0 && elevation < cells && isCut && (s != blanks || cells == len(h.names)) && len(h.names) > table.width {
				table, found = beamTable{rows, s, len(h.names), elevation, slices.IndexFunc(h.names, azimuthKey.MatchString)}, true
			}
		}
		if found {
			table.rows = slices.DeleteFunc(slices.Clone(rows), func(row textRecord) bool { return bytes.Equal(row.text, r.text) })
			break
		}
	}
	return table, found
}

// unnamedBeamTable takes the columns to be the beam's number, its elevation and its azimuth, where that leaves no doubt.
func unnamedBeamTable(above, rows []textRecord) (beamTable, error) {
	first := textRecord{bytes.Trim(rows[0].text, "[] "), rows[0].line}
	table := beamTable{rows: rows, separator: ',', azimuth: -1}
	// A comma only separates where nothing else does, since it may mark decimals.
	for _, s := range slices.Backward(separators[:len(separators)-1]) {
		if _, numbers, words := first.tally(s); numbers > max(1, words) || (s != blanks && bytes.IndexByte(first.text, byte(s)) >= 0) {
			table.separator = s
		}
	}
	cells := table.separator.filledCells(first)
	if len(rows) == 1 {
		table.rows, table.separator, table.width = nil, '\t', 1
		for _, cell := range cells {
			table.rows = append(table.rows, textRecord{cell, first.line})
		}
		return table, nil
	}
	table.width = len(cells)
	if last := len(above) - 1; last >= 0 && table.width > 1 && !above[last].isComment() && len(table.separator.filledCells(above[last])) == table.width {
		return table, above[last].errorf("none of the columns %.200q is the elevation; name them elevation and azimuth", above[last].text)
	}
	all := func(holds func(textRecord) bool) bool {
		return !slices.ContainsFunc(rows, func(r textRecord) bool { return !holds(r) })
	}
	if table.separator == ',' && all(func(r textRecord) bool { return isNumber(trimBlanks(r.text)) }) &&
		!all(func(r textRecord) bool {
			return bytes.HasSuffix(r.text, []byte(",0")) || !bytes.Contains(r.text, []byte(","))
		}) {
		return table, first.errorf("the commas may mark decimals or columns; %s", nameBeamColumns)
	}
	switch isNumbered := table.isNumbered(); {
	case table.width == 2 && isNumbered:
		table.elevation = 1
	case table.width == 2:
		table.azimuth = 1
	case table.width == 3 && isNumbered:
		table.elevation, table.azimuth = 1, 2
	case table.width > 2:
		return table, first.errorf("it is not clear which of %d columns is the elevation; %s", table.width, nameBeamColumns)
	}
	return table, nil
}

// isNumbered reports whether the first column counts the rows, from 0 or 1.
func (t beamTable) isNumbered() bool {
	var start float64
	for i, r := range t.rows {
		n, ok := readNumber(t.separator.split(r.text)[0])
		if i == 0 {
			start = n.value
		}
		if !ok || n.value != start+float64(i) {
			return false
		}
	}
	return start == 0 || start == 1
}

func (t beamTable) beams(scale float64) ([]geom.Beam, error) {
	beams := make([]geom.Beam, len(t.rows))
	leadsWithNumber := func(r textRecord) bool { return isNumber(t.separator.split(r.text)[0]) }
	for i, r := range t.rows {
		cells := t.separator.filledCells(r)
		if len(cells) > t.width || len(cells) <= max(t.elevation, t.azimuth) {
			return nil, r.errorf("%.60q does not fit the table's %d columns; correct it, or start the line with # to leave it out", r.text, t.width)
		}
		// Among numbered beams, a row such as a total is none.
		if !leadsWithNumber(r) && leadsWithNumber(t.rows[0]) {
			return nil, r.errorf("%.40q %w", cells[0], errNotNumber)
		}
		angle := func(column int, limit float64) (float64, error) {
			if column < 0 {
				return 0, nil
			}
			n, ok := readNumber(cells[column])
			if !ok {
				return 0, r.errorf("%.40q %w", cells[column], errNotNumber)
			}
			if !(math.Abs(n.value*scale) <= limit) {
				return 0, r.errorf("%.40q is not an angle within ±%g degrees; correct it", cells[column], limit)
			}
			return n.value * scale, nil
		}
		var err error
		if beams[i].Elevation, err = angle(t.elevation, 90); err != nil {
			return nil, err
		}
		if beams[i].Azimuth, err = angle(t.azimuth, 360); err != nil {
			return nil, err
		}
	}
	return beams, nil
}
