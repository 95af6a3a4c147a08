package delimited

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/text"
)

var (
	// planeNames are the customary names of x and y, best first.
	planeNames = [][2]string{
		{"x", "y"}, {"points0", "points1"}, {"easting", "northing"}, {"eastings", "northings"}, {"east", "north"}, {"e", "n"},
		{"rechtswert", "hochwert"}, {"longitude", "latitude"}, {"lon", "lat"}, {"long", "lat"}, {"lng", "lat"},
	}
	heightNames = []string{"points2", "elevation", "elev", "height", "h", "altitude", "alt", "level", "rl", "up", "höhe", "hoehe"}
	// sharedNames are what the other formats call a column.
	sharedNames = map[string]string{
		"r": "red", "g": "green", "b": "blue", "rf": "red", "gf": "green", "bf": "blue", "red": "red", "green": "green", "blue": "blue",
		"nx": "nx", "ny": "ny", "nz": "nz", "normalx": "nx", "normaly": "ny", "normalz": "nz", "normals0": "nx", "normals1": "ny", "normals2": "nz",
		"intensity": "intensity", "classification": "classification", "label": "labels", "labels": "labels", "time": "time", "gpstime": "gps_time",
	}
	// fillers are the words that a name may have without changing its meaning.
	fillers = []string{
		"pos", "position", "point", "coord", "coordinate", "coordinates", "color", "colour",
		"m", "mm", "cm", "ft", "meters", "metres", "feet", "deg",
	}
	unit = regexp.MustCompile(`(.)\s*[(\[].*[)\]]$`)
	// lead matches what may precede the names: a comment's mark, with or without a label.
	lead = regexp.MustCompile(`(?i)^ *(#+|//|%)(\s*(columns|fields|format)\s*[:=])? *`)
)

// key reduces a column's name to what it means: "//X", "pos_x" and "X [m]" all give "x".
func key(name string) string {
	name = unit.ReplaceAllString(strings.ToLower(name), "$1")
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) }), "")
}

func isCoordinate(key string) bool {
	return text.IsCoordinate(key) || slices.Contains(heightNames, key) ||
		slices.ContainsFunc(planeNames, func(pair [2]string) bool { return slices.Contains(pair[:], key) })
}

// A header is a line of column names.
type header struct {
	textRecord
	// written holds the names as they stand, and names their keys.
	written, names []string
}

func newHeader(r textRecord, s separator) *header {
	h := &header{textRecord: r}
	line := r.text
	if rest := lead.ReplaceAll(line, nil); !bytes.HasPrefix(line, []byte{'#', byte(s)}) || s == blanks { // A lone # names a column.
		line = rest
	}
	for _, cell := range s.split(line) {
		name := strings.ToValidUTF8(strings.ReplaceAll(string(cell), `""`, `"`), "?")
		if last := len(h.written) - 1; s == blanks && last >= 0 && strings.IndexAny(name, "([") == 0 {
			h.written[last] += " " + name
		} else {
			h.written = append(h.written, name)
		}
	}
	for _, name := range h.written {
		h.names = append(h.names, key(name))
	}
	return h
}

// asHeader returns nil unless a record names x and y.
func asHeader(r textRecord) *header {
	for _, s := range nameSeparators {
		if h := newHeader(r, s); h.plane() != nil {
			return h
		}
	}
	return nil
}

// plane returns the keys of x and y.
func (h *header) plane() []string {
	for _, pair := range planeNames {
		if slices.Contains(h.names, pair[0]) && slices.Contains(h.names, pair[1]) {
			return pair[:]
		}
	}
	return nil
}

// coordinates returns the columns of x, y and z.
func (h *header) coordinates() ([]int, error) {
	plane, heights := h.plane(), heightNames
	if slices.Contains(h.names, "z") {
		heights = []string{"z"}
	}
	if plane == nil {
		plane = planeNames[0][:]
	}
	var columns []int
	for axis, keys := range [][]string{plane[:1], plane[1:], heights} {
		// A plain x outranks position_x.
		isPlain := func(name string) bool { return strings.EqualFold(name, axisNames[axis]) && keys[0] == axisNames[axis] }
		hasPlain := slices.ContainsFunc(h.written, isPlain)
		for i, name := range h.names {
			if !slices.Contains(keys, name) || (hasPlain && !isPlain(h.written[i])) {
				continue
			}
			if len(columns) > axis {
				return nil, h.errorf("both %.40q and %.40q could be %c; rename one", h.written[columns[axis]], h.written[i], "xyz"[axis])
			}
			columns = append(columns, i)
		}
		if len(columns) == axis {
			return nil, h.errorf("none of the columns %.200q is %c; name the coordinates x, y and z", strings.Join(h.written, ", "), "xyz"[axis])
		}
	}
	return columns, nil
}

// sharedName returns the name that other formats give a column, or else its own.
func (h *header) sharedName(column int) string {
	shared, known := sharedNames[h.names[column]]
	has := func(name string) bool {
		return slices.ContainsFunc(h.names, func(key string) bool { return sharedNames[key] == name })
	}
	for _, group := range [][]string{colorNames, normalNames} {
		if slices.Contains(group, shared) && (!has(group[0]) || !has(group[1]) || !has(group[2])) {
			known = false
		}
	}
	if known {
		return shared
	}
	return h.written[column]
}
