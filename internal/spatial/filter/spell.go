package filter

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Term is one number that each point has.
type Term struct {
	// Name is for people, such as "Pulse width" or "normals[2]", and Spelling for a condition.
	Name, Spelling string
	Stored
}

// Terms returns those that a condition on a cloud can name, with the first 16 columns of a wide attribute.
func Terms(schema *geom.Cloud) (terms []Term) {
	const mostColumns = 16
	seen := map[Stored]bool{}
	for _, name := range Names(schema) {
		stored, isFound := Find(schema, name)
		if !isFound || seen[stored] {
			continue
		}
		seen[stored] = true
		for column := range min(stored.Width, mostColumns) {
			term := Term{name, spell(name), stored}
			if term.Component += column; stored.Width > 1 {
				term.Name, term.Spelling = fmt.Sprintf("%s[%d]", name, column), fmt.Sprintf("%s[%d]", term.Spelling, column)
			}
			if _, err := compile(term.Spelling+" > 0", schema); err == nil {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// Attribute returns the term's place among a cloud's attributes, or -1 if it is not the whole of one.
func (t Term) Attribute() int {
	if t.Array < record.FirstAttribute || t.Width > 1 || t.Bit != 0 {
		return -1
	}
	return t.Array - record.FirstAttribute
}

// spell gives "" for a name that no kind of quote can hold.
func spell(name string) string {
	switch {
	case token.IsIdentifier(name) && slips[strings.ToLower(name)] == "":
		return name
	case !strings.ContainsAny(name, "\"\\\n"):
		return `"` + name + `"`
	case !strings.ContainsAny(name, "`\r"):
		return "`" + name + "`"
	}
	return ""
}
