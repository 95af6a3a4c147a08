package shader

import (
	"regexp"
	"slices"
	"strings"
)

// narrowOnly are the functions that have no 64-bit form, by the mark of the types in question. The runtime lets such
// a call pass, and then ends the process or hands the driver invalid code.
var narrowOnly = map[*regexp.Regexp][]string{
	regexp.MustCompile(`^([iu]64|\d\w*l[iu])$`): strings.Fields(`countLeadingZeros countTrailingZeros countOneBits firstLeadingBit
		firstTrailingBit reverseBits extractBits insertBits`),
	regexp.MustCompile(`^(f64|(\d\w*)?lf)$`): strings.Fields(`sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
		exp exp2 log log2 pow degrees radians`),
}

var narrowing = regexp.MustCompile(`^([fiu]32|vec[234][fiu])$`)

// checkWideCalls knows no types, so a text that has 64-bit ones must show that each such call takes none.
func (o *outline) checkWideCalls() error {
	t := o.t
	var functions []string
	for mark, names := range narrowOnly {
		if slices.ContainsFunc(t, func(t token) bool { return mark.MatchString(t.text) }) {
			functions = append(functions, names...)
		}
	}
	for at := range t {
		if !o.isBuiltIn(at, functions...) || !t.is(at+1, "(") {
			continue
		}
		if !narrowing.MatchString(t[at+2].text) || o.target[at+2] != 0 || !t.is(at+3, "(") || !t.is(t.next(at+3), ",", ")") {
			return o.errorf(at, "%s has no 64-bit form, so a kernel with 64-bit types must convert its argument with f32(...), u32(...) or the like", t[at].text)
		}
	}
	return nil
}

// guardSigns negates each argument of sign twice. The runtime refuses that for an unsigned value, on whose sign it
// would end the process. This is the one edit that moves the rest of a line.
func (b *builder) guardSigns() error {
	for at := range b.t {
		if b.isBuiltIn(at, "sign") && b.t.is(at+1, "(") {
			closing := b.t[at+1].partner
			b.replace(at+1, "(- -(")
			b.replace(closing, "))")
			if b.t.is(closing-1, ",") {
				b.replace(closing-1, "")
			}
		}
	}
	return nil
}
