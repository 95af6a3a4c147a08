package crs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	token = regexp.MustCompile(`"(?:[^"]|"")*"|[\w.+-]+|[\[\]()]`)

	// The keywords of each kind of system, in both versions of well-known text.
	geographicWords = []string{"GEOGCS", "GEOGCRS", "GEOGRAPHICCRS"}
	horizontalWords = slices.Concat(geographicWords, localWords, []string{"PROJCS", "PROJCRS", "PROJECTEDCRS", "GEOCCS", "GEODCRS", "GEODETICCRS"})
	localWords      = []string{"LOCAL_CS", "ENGCRS"}
	verticalWords   = []string{"VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"}
)

// node is an element of well-known text, or one of its values.
type node struct {
	// word is an element's keyword, or a value as it is written.
	word string
	// parts is nil for a value.
	parts []*node
}

// parse returns the first element of a text, or nil. It takes what it can of one that is cut short.
func parse(text string) *node {
	const deepest = 32
	open := []*node{{parts: []*node{}}}
	for _, word := range token.FindAllString(text, -1) {
		switch parent := open[len(open)-1]; {
		case word == "]" || word == ")":
			open = open[:max(1, len(open)-1)]
		case word != "[" && word != "(":
			parent.parts = append(parent.parts, &node{word: word})
		case len(parent.parts) == 0 || len(open) > deepest:
			return nil
		default:
			last := parent.parts[len(parent.parts)-1]
			last.word, last.parts, open = strings.ToUpper(last.word), []*node{}, append(open, last)
		}
	}
	first := slices.IndexFunc(open[0].parts, func(n *node) bool { return n.parts != nil })
	if first < 0 {
		return nil
	}
	// ArcGIS writes the system of the heights after the other, with nothing around the two.
	if across, up := open[0].parts[first], open[0].child("VERTCS"); up != nil && across.is("PROJCS", "GEOGCS") {
		return element("COMPD_CS", across.value(0)+" + "+up.value(0), across, up)
	}
	return open[0].parts[first]
}

// element makes one of a name, and of numbers and other elements.
func element(keyword, name string, parts ...*node) *node {
	return &node{keyword, append([]*node{{word: `"` + strings.ReplaceAll(name, `"`, "'") + `"`}}, parts...)}
}

func number(value float64) *node { return &node{word: strconv.FormatFloat(value, 'f', -1, 64)} }

func (n *node) String() string {
	if n.parts == nil {
		return n.word
	}
	parts := make([]string, len(n.parts))
	for i, part := range n.parts {
		parts[i] = part.String()
	}
	return n.word + "[" + strings.Join(parts, ",") + "]"
}

func (n *node) is(keywords ...string) bool {
	return n != nil && n.parts != nil && slices.Contains(keywords, n.word)
}

// value returns one of an element's values without its quotes, or "".
func (n *node) value(index int) string {
	if n == nil || index >= len(n.parts) {
		return ""
	}
	return strings.Trim(n.parts[index].word, `"`)
}

func (n *node) number(index int) float64 {
	value, _ := strconv.ParseFloat(n.value(index), 64) // Anything else counts as 0.
	return value
}

// child returns the first part that has one of some keywords, or nil.
func (n *node) child(keywords ...string) *node {
	for i := 0; n != nil && i < len(n.parts); i++ {
		if n.parts[i].is(keywords...) {
			return n.parts[i]
		}
	}
	return nil
}

// find returns the first and outermost element that has one of some keywords, or nil. A bound system's target is none.
func (n *node) find(keywords ...string) *node {
	if n == nil || n.is(keywords...) {
		return n
	}
	for _, part := range n.parts {
		if found := part.find(keywords...); found != nil && !part.is("TARGETCRS") {
			return found
		}
	}
	return nil
}

// code returns an element's EPSG code, or "".
func (n *node) code() string {
	if id := n.child("AUTHORITY", "ID"); strings.EqualFold(id.value(0), "EPSG") && id.value(1) != strconv.Itoa(userDefined) {
		return id.value(1)
	}
	return ""
}

// definingNumbers returns those of the ellipsoid and the projection, but for 0 and 1, which some writers take for granted.
func (n *node) definingNumbers() (numbers []string) {
	for i, part := range n.parts {
		if value := n.number(i); n.is("PARAMETER", "SPHEROID", "ELLIPSOID") && value != 0 && value != 1 {
			numbers = append(numbers, rounded(value))
		}
		numbers = append(numbers, part.definingNumbers()...)
	}
	return numbers
}
