package op

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// listOf parses a comma list.
func listOf(parse func(string) (float64, error)) func(string) ([]float64, error) {
	return func(text string) (values []float64, err error) {
		for part := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(part))
			if err != nil {
				return nil, fmt.Errorf("%w, or several with commas between them", err)
			}
			values = append(values, value)
		}
		return values, nil
	}
}

// IsNumbers reports whether text is a comma list of finite numbers.
func IsNumbers(text string) bool {
	_, err := listOf(parseFinite)(text)
	return err == nil
}

// checkWord allows any text if there are no words.
func checkWord(text string, words []string) error {
	if len(words) == 0 || slices.Contains(words, text) {
		return nil
	}
	return errors.New("give " + orWords(words))
}

func orWords(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// ParsePath refuses the empty name that an unset shell variable gives, which would pass for no output.
func ParsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("give a file name")
	}
	return text, nil
}

func parseFinite(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("give a finite number")
	}
	return value, nil
}

// ParseSize takes a finite number above 0.
func ParseSize(text string) (float64, error) {
	size, err := parseFinite(text)
	if err != nil || size <= 0 {
		return 0, errors.New("give a finite number above 0, such as 0.05")
	}
	return size, nil
}

// ParseLength allows 0 too.
func ParseLength(text string) (float64, error) {
	length, err := parseFinite(text)
	if err != nil || length < 0 {
		return 0, errors.New("give a finite number that is 0 or more")
	}
	return length, nil
}

// parseDistance allows "inf".
func parseDistance(text string) (float64, error) {
	distance, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(distance) {
		return 0, errors.New("give a number")
	}
	return distance, nil
}

func parseVec3(text string) (geom.Vec3, error) {
	values, err := listOf(parseFinite)(text)
	if err != nil || len(values) != 3 {
		return geom.Vec3{}, errors.New("give three finite numbers with commas between them, such as -1,0,2.5")
	}
	return geom.Vec3(values), nil
}

// Direction is a vector that is not zero.
type Direction geom.Vec3

// UnmarshalText takes three numbers with commas between them.
func (d *Direction) UnmarshalText(text []byte) error {
	direction, err := parseVec3(string(text))
	if *d = Direction(direction); err == nil && !isDirection(direction) {
		err = errors.New("give a direction that is not zero, such as 1,-1,2")
	}
	return err
}

func isDirection(v geom.Vec3) bool { return v.Unit().Length() > 0.5 && v.Unit().IsFinite() }

// ColumnsHelp is that of the option that every reader of clouds has.
const ColumnsHelp = "read {N} float32 values for each point of a .bin file (default 4, or 5 in a .pcd.bin)"

// Columns is the number of values in each point of a .bin file.
type Columns int

// UnmarshalText takes a whole number.
func (c *Columns) UnmarshalText(text []byte) error {
	columns, err := strconv.Atoi(string(text))
	if *c = Columns(columns); err != nil || columns < 3 {
		return errors.New("give a whole number that is 3 or more: x, y, z and the values after them")
	}
	return nil
}

// checkRange takes --min and --max, each nil if it was not given.
func checkRange(lower, upper *geom.Vec3) error {
	if (lower == nil) != (upper == nil) {
		return Usagef("--min and --max go together; give both")
	}
	if lower != nil && !upper.Sub(*lower).IsFinite() {
		return Usagef("--min and --max are too far apart to measure; bring them closer")
	}
	if lower != nil && (geom.Box{Min: *lower, Max: *upper}).IsEmpty() {
		return Usagef("--min %s lies above --max %s on an axis; swap them", vecWords(*lower), vecWords(*upper))
	}
	return nil
}
