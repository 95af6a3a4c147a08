package shader

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
)

// Explain turns the compiler's report on code, which Bind gave, into an *Error. Where the report has no sure place,
// that is the first statement with which the fault appears. Compile returns the report on other code, or "".
func (p *Program) Explain(text, code string, compile func(code string) string) error {
	r, lines := readReport(text), strings.Split(code, "\n")
	own, fault := strings.Count(p.Text, "\n")+1, &Error{File: p.File, Message: r.message}
	marks := slices.DeleteFunc(slices.Clone(r.marks), func(mark [2]int) bool { return mark[0] > own })
	if !r.isSyntax || len(r.marks) == 0 {
		if first, last, isFound := faultyStatement(code, func(cut string) bool { return readReport(compile(cut)).message == r.message }); isFound {
			marks = slices.DeleteFunc(marks, func(mark [2]int) bool { return slices.Compare(mark[:], first[:]) < 0 || mark[0] > last })
			marks = slices.Insert(marks, 0, first)
		}
	}
	if len(marks) > 0 {
		fault.Line, fault.Column = marks[len(marks)-1][0], marks[len(marks)-1][1]
		return fault
	}
	at := p.Entry
	if len(r.marks) > 0 && r.marks[0][0] <= len(lines) {
		at = cmp.Or(p.firstNamedIn(lines[r.marks[0][0]-1]), at)
	}
	return p.Errorf(at, "%s", r.message)
}

// firstNamedIn returns the place of the user's declaration that an added line is about, or 0.
func (p *Program) firstNamedIn(line string) Place {
	words := strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
	for _, name := range slices.Sorted(maps.Keys(p.names)) {
		if slices.Contains(words, name) {
			return p.names[name]
		}
	}
	return 0
}

// faultyStatement returns the line and column at which the user's first statement starts that fails, and its last line.
func faultyStatement(code string, fails func(code string) bool) (first [2]int, lastLine int, isFound bool) {
	t, err := tokenize(code)
	if err != nil {
		return first, 0, false
	}
	var starts, functions []int
	for at := 1; at < len(t)-1 && !strings.HasPrefix(t[at].text, reserved+"Header"); at = t.next(at) {
		if !t.is(at, "fn") {
			continue
		}
		functions = append(functions, at)
		for body, inner := t.find(at, len(t)-1, "{"), at; inner < t[body].partner; inner++ {
			if t.is(t[inner].parent, "{") && t.is(inner-1, ";", "{", "}") && !t.is(inner, "}", "else", "case", "default") {
				starts = append(starts, inner)
			}
		}
	}
	kept := sort.Search(len(starts), func(kept int) bool { return fails(without(code, t, starts[kept:], functions)) })
	if kept == 0 {
		return first, 0, false
	}
	whole, start := &Program{Text: code}, starts[kept-1]
	first[0], first[1] = whole.lineAndColumn(Place(t[start].offset))
	lastLine, _ = whole.lineAndColumn(Place(t[t.find(start, t[t[start].parent].partner, ";", "{")].offset))
	return first, lastLine, true
}

// without returns code that lacks some statements, which are its last. A function that loses any returns a zero.
func without(code string, t tokens, starts, functions []int) string {
	var edits []edit
	done := 0
	for _, start := range starts {
		for at := max(start, done); at < t[t[start].parent].partner; at++ {
			edits, done = append(edits, edit{t[at], ""}), at+1
		}
	}
	for _, function := range functions {
		arrow, body := t.next(function+2), t.find(function, len(t)-1, "{")
		if end := t[body].partner; end > starts[0] && t.is(arrow, "-") && arrow+2 < body {
			edits = append(edits, edit{t[end], "return " + code[t[arrow+2].offset:t[body].offset] + "(); }"})
		}
	}
	return edited(code, edits)
}
