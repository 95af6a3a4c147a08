package crs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	element = regexp.MustCompile(`\w\s*[\[(]`)
	token   = regexp.MustCompile(`"[^"]*"|[\w.+-]+|[\[\]()]`)
	// kinds names the fact that the code of each kind of system gives, in both versions of well-known text.
	kinds = map[string]string{
		"PROJCS": horizontal, "PROJCRS": horizontal, "GEOGCS": horizontal, "GEOGCRS": horizontal, "GEOCCS": horizontal, "GEODCRS": horizontal,
		"VERT_CS": vertical, "VERTCS": vertical, "VERTCRS": vertical,
	}
)

// node is an element of well-known text, and the values in it so far.
type node struct {
	keyword string
	values  []string
}

// addText takes the codes of the outermost systems, and the numbers that define the ellipsoid and the projection.
func (s System) addText(text string) {
	var open []node
	var numbers []string
	var last string
	for _, word := range token.FindAllString(text, -1) {
		switch {
		case word == "[" || word == "(":
			open = append(open, node{keyword: strings.ToUpper(last)})
		case len(open) == 0:
		case word == "]" || word == ")":
			closed := open[len(open)-1]
			open = open[:len(open)-1]
			s.addCode(closed, open)
			numbers = append(numbers, closed.definingNumbers()...)
		default:
			open[len(open)-1].values = append(open[len(open)-1].values, strings.Trim(word, `"`))
		}
		last = word
	}
	if slices.Sort(numbers); numbers != nil {
		s.facts[parameters] = strings.Join(slices.Compact(numbers), " ")
	}
}

func (s System) addCode(n node, parents []node) {
	const deepest = 4 // a system lies in no more than a compound and a bound one
	if (n.keyword != "AUTHORITY" && n.keyword != "ID") || len(n.values) < 2 || !strings.EqualFold(n.values[0], "EPSG") ||
		len(parents) == 0 || len(parents) > deepest || n.values[1] == strconv.Itoa(userDefined) {
		return
	}
	last := len(parents) - 1
	isInner := slices.ContainsFunc(parents[:last], func(p node) bool { return kinds[p.keyword] == horizontal || p.keyword == "TARGETCRS" })
	if fact := kinds[parents[last].keyword]; fact == vertical || (fact == horizontal && !isInner) {
		s.facts[fact] = n.values[1]
	}
}

// definingNumbers leaves out 0 and 1, which some writers take for granted.
func (n node) definingNumbers() (numbers []string) {
	if n.keyword != "PARAMETER" && n.keyword != "SPHEROID" && n.keyword != "ELLIPSOID" {
		return nil
	}
	for _, value := range n.values {
		if number, err := strconv.ParseFloat(value, 64); err == nil && number != 0 && number != 1 {
			numbers = append(numbers, rounded(number))
		}
	}
	return numbers
}
