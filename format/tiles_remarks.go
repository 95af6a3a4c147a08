package format

import (
	"fmt"
	"slices"
)

// remarks says each thing once, however many files it is true of.
type remarks []remark

type remark struct {
	first, words string
	others       int
}

func (r *remarks) add(path, words string) {
	if at := slices.IndexFunc(*r, func(known remark) bool { return known.words == words }); at >= 0 {
		(*r)[at].others++
	} else {
		*r = append(*r, remark{first: path, words: words})
	}
}

func (r remarks) lines() (lines []string) {
	for _, remark := range r {
		if remark.others > 0 {
			remark.first += fmt.Sprintf(" (and %d more)", remark.others)
		}
		lines = append(lines, remark.first+" "+remark.words)
	}
	return lines
}
