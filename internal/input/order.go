package input

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// number may have a fraction, as a frame that is named by its time does.
var number = regexp.MustCompile(`^([0-9]+)(?:\.([0-9]+))?`)

// CompareNames orders paths as text, but the numbers in them by value: scan2 comes before scan10.
func CompareNames(a, b string) int {
	restA, restB := a, b
	for restA != "" && restB != "" {
		order, lengthA, lengthB := cmp.Compare(restA[0], restB[0]), 1, 1
		if isDigit(restA[0]) && isDigit(restB[0]) {
			x, y := number.FindStringSubmatch(restA), number.FindStringSubmatch(restB)
			order, lengthA, lengthB = cmp.Or(compareWhole(x[1], y[1]), strings.Compare(x[2], y[2])), len(x[0]), len(y[0])
		}
		if order != 0 {
			return order
		}
		restA, restB = restA[lengthA:], restB[lengthB:]
	}
	return cmp.Or(cmp.Compare(len(restA), len(restB)), strings.Compare(a, b))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// compareWhole takes numbers of any length.
func compareWhole(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

var punctuation = regexp.MustCompile(`[^\pL\pN]`)

// textOrders are those in which shells list files: by bytes, or in many locales by letters and digits alone.
var textOrders = []func(name string) string{
	func(name string) string { return name },
	func(name string) string { return strings.ToLower(punctuation.ReplaceAllString(name, "")) },
}

// WarnOfTextOrder is for an operation whose result depends on the order of its files. The order that was given stands.
func (r *Reader) WarnOfTextOrder(entries []Entry) {
	isSortedBy := func(key func(string) string) bool {
		return slices.IsSortedFunc(entries, func(a, b Entry) int { return strings.Compare(key(a.Name), key(b.Name)) })
	}
	for i := 1; i < len(entries); i++ {
		earlier, later := entries[i-1].Name, entries[i].Name
		if CompareNames(earlier, later) <= 0 || digits.ReplaceAllString(earlier, "") != digits.ReplaceAllString(later, "") {
			continue
		}
		if slices.ContainsFunc(textOrders, isSortedBy) {
			r.Warnf("the files are in the order of their names as text, so %s comes before %s; for the order of their numbers, give their folder or put the glob in quotes",
				earlier, later)
		}
		return
	}
}

var digits = regexp.MustCompile(`[0-9]+`)
