package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/geom"
)

// into makes a flag's setter out of a parser. Pflag puts the flag and its text before the parser's error.
func into[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(strings.TrimSpace(text))
		return err
	}
}

// optional parses into a pointer, which stays nil when the flag is not given.
func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

// valueOr returns an optional flag's value, or else its default.
func valueOr[T any](given *T, otherwise T) T { return *cmp.Or(given, &otherwise) }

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

// oneOf parses one of several words.
func oneOf(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !slices.Contains(words, text) {
			return "", wordsError(words)
		}
		return text, nil
	}
}

// wordsError is the words that a flag would have taken.
type wordsError []string

func (words wordsError) Error() string {
	last := len(words) - 1
	return fmt.Sprintf("give %s or %s", strings.Join(words[:last], ", "), words[last])
}

// parsePath refuses the empty name that an unset shell variable gives, which would pass for no output.
func parsePath(text string) (string, error) {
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

func parseSize(text string) (float64, error) {
	size, err := parseFinite(text)
	if err != nil || size <= 0 {
		return 0, errors.New("give a finite number above 0, such as 0.05")
	}
	return size, nil
}

func parseLength(text string) (float64, error) {
	length, err := parseFinite(text)
	if err != nil || length < 0 {
		return 0, errors.New("give a finite number that is 0 or more")
	}
	return length, nil
}

// wholeUpTo parses a whole number from 1 to limit.
func wholeUpTo(limit int) func(string) (int, error) {
	return func(text string) (int, error) {
		value, err := strconv.Atoi(text)
		if err != nil || value < 1 || value > limit {
			return 0, fmt.Errorf("give a whole number from 1 to %d", limit)
		}
		return value, nil
	}
}

// parseDistance allows "inf".
func parseDistance(text string) (float64, error) {
	distance, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(distance) {
		return 0, errors.New("give a number")
	}
	return distance, nil
}

func parseCap(text string) (int, error) {
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 0 {
		return 0, errors.New("give a whole number that is 0 or more, or leave the flag out for no cap")
	}
	return limit, nil
}

func parseColumns(text string) (int, error) {
	columns, err := strconv.Atoi(text)
	if err != nil || columns < 3 {
		return 0, errors.New("give a whole number that is 3 or more: x, y, z and the values after them")
	}
	return columns, nil
}

func parseVec3(text string) (geom.Vec3, error) {
	values, err := listOf(parseFinite)(text)
	if err != nil || len(values) != 3 {
		return geom.Vec3{}, errors.New("give three finite numbers with commas between them, such as -1,0,2.5")
	}
	return geom.Vec3(values), nil
}

func parseBytes(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return 0, errors.New("give a size above 0, such as 256MiB or 4GiB")
	}
	const leastPlain = 1 << 16 // No device opens in so few bytes, so a unit has been left out.
	if _, notPlain := parseFinite(text); notPlain == nil && bytes < leastPlain {
		return 0, fmt.Errorf("that is in bytes; add a unit, as in %sMiB or %[1]sGiB", text)
	}
	return int64(bytes), nil
}

// require marks flags that the command cannot do without.
func require(command *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(command.MarkFlagRequired(name))
	}
}

// checkRange takes --min and --max, each nil if it was not given.
func checkRange(lower, upper *geom.Vec3) error {
	if (lower == nil) != (upper == nil) {
		return usagef("--min and --max go together; give both")
	}
	if lower != nil && !upper.Sub(*lower).IsFinite() {
		return usagef("--min and --max are too far apart to measure; bring them closer")
	}
	if lower != nil && (geom.Box{Min: *lower, Max: *upper}).IsEmpty() {
		return usagef("--min %s lies above --max %s on an axis; swap them", vecWords(*lower), vecWords(*upper))
	}
	return nil
}
