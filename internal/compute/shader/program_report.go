package shader

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// report is what the runtime's compiler says of a text. It offers no other form than that for a terminal.
type report struct {
	message string
	// marks are the line and the column of each place that it underlines, in order.
	marks [][2]int
	// isSyntax says that the last mark is the fault itself. Otherwise it may be where a value was declared.
	isSyntax bool
}

var (
	headline    = regexp.MustCompile(`(parsing|validation) error: (.*)`)
	quotedLine  = regexp.MustCompile(`^ *(\d+) │`)
	underline   = regexp.MustCompile(`^ *│[ │]*\^`)
	cause       = regexp.MustCompile(`(?m)^ *= (.*)`)
	scalarDump  = regexp.MustCompile(`(?:Scalar\()?Scalar \{ kind: (\w)\w*, width: (\d) \}\)?`)
	vectorDump  = regexp.MustCompile(`Vector \{ size: (\w+), scalar: (\w+) \}`)
	handleDump  = regexp.MustCompile(` (?:Some\()?\[\d+\]\)?`)
	operandDump = regexp.MustCompile(`\(of type (\w+|vec\d<\w+>)\)`)
)

func readReport(text string) report {
	r, line, gutter := report{}, 0, 1
	if strings.ContainsAny(text, "╭╰") {
		gutter = 3
	}
	for row := range strings.Lines(text) {
		if quoted := quotedLine.FindStringSubmatch(row); quoted != nil {
			line, _ = strconv.Atoi(quoted[1])
		} else if underline.MatchString(row) {
			_, marked, _ := strings.Cut(row, "│")
			before, _, _ := strings.Cut(marked, "^")
			r.marks = append(r.marks, [2]int{line, max(1, utf8.RuneCountInString(before)-gutter+1)})
		}
	}
	head, causes := headline.FindStringSubmatch(text), cause.FindAllStringSubmatch(text, -1)
	switch {
	case head == nil:
		_, r.message, _ = strings.Cut(text, "Caused by:")
		if r.message == "" {
			r.message = text
		}
	case head[1] == "parsing":
		r.message, r.isSyntax = head[2], true
		if len(causes) == 1 {
			r.message += "; " + strings.TrimPrefix(causes[0][1], "note: ")
		}
	case len(causes) > 0:
		r.message = causes[len(causes)-1][1]
	default:
		r.message = head[2]
	}
	r.message = inWGSL(strings.Join(strings.Fields(r.message), " "))
	return r
}

// inWGSL spells the types in a message as a user would, and drops the compiler's own numbering.
func inWGSL(message string) string {
	message = scalarDump.ReplaceAllStringFunc(message, func(dump string) string {
		parts := scalarDump.FindStringSubmatch(dump)
		if kind := map[string]string{"F": "f", "S": "i", "U": "u"}[parts[1]]; kind != "" {
			return kind + strconv.Itoa(8*int(parts[2][0]-'0'))
		}
		return "bool"
	})
	message = vectorDump.ReplaceAllStringFunc(message, func(dump string) string {
		parts := vectorDump.FindStringSubmatch(dump)
		return "vec" + strconv.Itoa(2+slices.Index([]string{"Bi", "Tri", "Quad"}, parts[1])) + "<" + parts[2] + ">"
	})
	message = operandDump.ReplaceAllString(handleDump.ReplaceAllString(message, ""), "$1")
	return plainer.Replace(message)
}

var plainer = strings.NewReplacer(
	"The `return` expression None does not match the declared return type", "the function may end without returning a value",
	"Operation Negate can't work with", "a minus and sign(...) take only floats and signed integers",
)
