package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/op"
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

func parseBytes(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return 0, errors.New("give a size above 0, such as 256MiB or 4GiB")
	}
	const leastPlain = 1 << 16 // No job runs in so few bytes, so a unit has been left out.
	if op.IsNumbers(text) && bytes < leastPlain {
		return 0, fmt.Errorf("that is in bytes; add a unit, as in %sMiB or %[1]sGiB", text)
	}
	return int64(bytes), nil
}
