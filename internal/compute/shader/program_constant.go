package shader

import (
	"math"
	"strconv"
	"strings"
)

// constant is a whole number that the text alone decides. It fits an i32, so no step towards it has wrapped around.
type constant struct {
	value      int64
	isUnsigned bool
}

func checked(value int64, isUnsigned bool) *constant {
	if value > math.MaxInt32 || value < -math.MaxInt32 || isUnsigned && value < 0 {
		return nil
	}
	return &constant{value, isUnsigned}
}

// operators are in the order in which an expression falls apart. A shift is two tokens.
var operators = [][]string{{"<", ">"}, {"+", "-"}, {"*", "/", "%"}}

// evaluate returns the value of a range, or nil if it is not plainly a constant.
func (o *outline) evaluate(from, to int) *constant {
	t := o.t
	if t.is(to-1, ",") {
		to--
	}
	for _, level := range operators {
		last := 0
		for at := from + 1; at < to; at++ {
			if t[at].parent == t[from].parent && t.is(at, level...) && (t.is(at-1, ")") || isWordByte(t[at-1].text[0])) {
				last = at
			}
		}
		if last == 0 {
			continue
		}
		right := last + 1
		if t.is(last, "<", ">") {
			if right++; !t.is(last+1, t[last].text) {
				return nil
			}
		}
		return combine(t[last].text, o.evaluate(from, last), o.evaluate(right, to))
	}
	switch {
	case from >= to:
	case t.is(from, "-"):
		return combine("-", &constant{}, o.evaluate(from+1, to))
	case t.is(from, "(") && t.next(from) == to:
		return o.evaluate(from+1, to-1)
	case o.isBuiltIn(from, "u32", "i32") && t.is(from+1, "(") && t.next(from+1) == to:
		return as(t[from].text, o.evaluate(from+1, to))
	case to == from+1 && o.target[from] != 0:
		return o.named(o.target[from])
	case to == from+1:
		if value, err := strconv.ParseInt(strings.TrimRight(t[from].text, "iu"), 0, 64); err == nil {
			return checked(value, strings.HasSuffix(t[from].text, "u"))
		}
	}
	return nil
}

func as(scalar string, c *constant) *constant {
	if c == nil {
		return nil
	}
	return checked(c.value, scalar == "u32")
}

func combine(operator string, a, b *constant) *constant {
	if a == nil || b == nil {
		return nil
	}
	isUnsigned := a.isUnsigned || b.isUnsigned
	switch isShift := b.value >= 0 && b.value < 32; {
	case operator == "+":
		return checked(a.value+b.value, isUnsigned)
	case operator == "-":
		return checked(a.value-b.value, isUnsigned)
	case operator == "*":
		return checked(a.value*b.value, isUnsigned)
	case operator == "/" && b.value != 0:
		return checked(a.value/b.value, isUnsigned)
	case operator == "%" && b.value != 0:
		return checked(a.value%b.value, isUnsigned)
	case operator == "<" && isShift:
		return checked(a.value<<b.value, a.isUnsigned)
	case operator == ">" && isShift:
		return checked(a.value>>b.value, a.isUnsigned)
	}
	return nil
}

// named returns the value of a name that cannot change. Nothing sets an override, so that keeps its default.
func (o *outline) named(name int) *constant {
	value, isKnown := o.constants[name]
	if !isKnown && o.t.is(name-1, "const", "let", "override") {
		o.constants[name] = nil
		value = o.initial(name)
		o.constants[name] = value
	}
	return value
}

// initial returns the value that a name is declared with.
func (o *outline) initial(name int) *constant {
	switch t, end := o.t, o.t.statementEnd(name); {
	case t.is(name+1, "="):
		return o.evaluate(name+2, end)
	case t.is(name+1, ":") && o.isBuiltIn(name+2, "u32", "i32") && t.is(name+3, "="):
		return as(t[name+2].text, o.evaluate(name+4, end))
	}
	return nil
}
