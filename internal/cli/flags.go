package cli

import (
	"strings"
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
