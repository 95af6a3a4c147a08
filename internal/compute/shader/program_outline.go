package shader

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reserved starts every name that is added to a user's kernel.
const reserved = "voxcast_"

// declaration is one at a module's top level. Its numbers are tokens: attributes lie from first to keyword, and last ends it.
type declaration struct {
	first, keyword, name, last int
	// uses are where the module refers to it.
	uses []int
}

// outline is as much of the structure of a user's text as it takes to bind and to guard it. The compiler judges the rest.
type outline struct {
	program *Program
	t       tokens
	// declarations are in the text's order, and byName has them by the token of their name.
	declarations []*declaration
	byName       map[int]*declaration
	// target gives, for a token that uses a name, the token that declares it. It is 0 for WGSL's own names.
	target []int
	// isUse is set for each token that uses a name.
	isUse     []bool
	constants map[int]*constant
}

func (o *outline) place(at int) Place { return Place(o.t[min(at, len(o.t)-1)].offset) }

func (o *outline) errorf(at int, format string, args ...any) error {
	return o.program.Errorf(o.place(at), format, args...)
}

func (t tokens) isName(at int) bool {
	if at >= len(t) || t[at].text == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(t[at].text)
	return isWordByte(t[at].text[0]) && !unicode.IsDigit(first)
}

// next returns the token after one, or after the brackets that it opens.
func (t tokens) next(at int) int { return max(at, t[at].partner) + 1 }

// find returns the first of some texts in a range, outside any brackets that open in it, or else the range's end.
func (t tokens) find(from, to int, texts ...string) int {
	for from < to && !t.is(from, texts...) {
		from = t.next(from)
	}
	return min(from, to)
}

// afterAttributes returns the first token that is no part of one.
func (t tokens) afterAttributes(at int) int {
	for t.is(at, "@") && t.isName(at+1) {
		if at += 2; t.is(at, "(") {
			at = t.next(at)
		}
	}
	return at
}

// attribute returns the parenthesis after an attribute that lies in a range, or 0.
func (t tokens) attribute(from, to int, name string) int {
	for at := from; at < to; at = t.next(at) {
		if t.is(at, "@") && t.is(at+1, name) && t.is(at+2, "(") {
			return at + 2
		}
	}
	return 0
}

// declaredBy returns the name that follows a keyword, and any address space.
func (t tokens) declaredBy(keyword int) int {
	if t.is(keyword, "var") && t.is(keyword+1, "<") {
		return t.find(keyword, min(keyword+7, len(t)-1), ">") + 1
	}
	return keyword + 1
}

// members returns the names of the parameters or the members within brackets.
func (t tokens) members(open int) (names []int) {
	for at := open + 1; at < t[open].partner; at = t.next(at) {
		if t.isName(at) && t.is(at+1, ":") {
			names = append(names, at)
		}
	}
	return names
}

func newOutline(p *Program) (*outline, error) {
	t, err := tokenize(p.Text)
	if err != nil {
		return nil, p.located(err)
	}
	o := &outline{program: p, t: t, byName: map[int]*declaration{}, constants: map[int]*constant{}}
	for at := range t {
		for _, prefix := range []string{reserved, generated} {
			if strings.HasPrefix(t[at].text, prefix) {
				return nil, o.errorf(at, "names that start with %s are reserved", prefix)
			}
		}
	}
	if err := o.checkNesting(); err != nil {
		return nil, err
	}
	for at, end := 1, len(t)-1; at < end; {
		d := &declaration{first: at, keyword: t.afterAttributes(at)}
		d.name, d.last = t.declaredBy(d.keyword), t.find(d.keyword, end, ";", "{")
		at = t.next(d.last)
		switch isBlock := t.is(d.keyword, "fn", "struct"); {
		case t.is(d.keyword, ";", "enable", "requires", "diagnostic", "const_assert") && t.is(d.last, ";"):
			continue
		case !isBlock && !t.is(d.keyword, "var", "const", "override", "alias"):
			return nil, o.errorf(d.keyword, "expected a declaration, such as fn compute(i: u32) -> f32 { return position(i).z; }")
		case !t.isName(d.name) || d.name >= d.last:
			return nil, o.errorf(d.keyword, "expected a name after %s", t[d.keyword].text)
		case isBlock && (!t.is(d.last, "{") || t.is(d.keyword, "fn") != t.is(d.name+1, "(")):
			return nil, o.errorf(d.name, "expected fn NAME(PARAMETERS) { ... } or struct NAME { ... }")
		case !isBlock && !t.is(d.last, ";"):
			return nil, o.errorf(d.name, "this declaration does not end with a semicolon")
		}
		d.last = at - 1
		o.declarations, o.byName[d.name] = append(o.declarations, d), d
	}
	if err := o.resolve(); err != nil {
		return nil, err
	}
	return o, o.checkExpansion()
}

// scope is the tokens within which a name stands for the one that is declared at a token.
type scope struct{ declared, from, to int }

// resolve sets target, isUse and each declaration's uses.
func (o *outline) resolve() error {
	t, scopes := o.t, map[string][]scope{}
	o.target, o.isUse = make([]int, len(t)), make([]bool, len(t))
	for at := range t {
		o.isUse[at] = t.isName(at) && !t.is(at-1, ".", "@")
	}
	declare := func(name, from, to int) {
		o.isUse[name], scopes[t[name].text] = false, append(scopes[t[name].text], scope{name, from, to})
	}
	for _, d := range o.declarations {
		if len(scopes[t[d.name].text]) > 0 {
			return o.errorf(d.name, "%s is declared twice", t[d.name].text)
		}
		declare(d.name, 0, len(t))
	}
	for _, d := range o.declarations {
		switch body := t[d.last].partner; t[d.keyword].text {
		case "struct":
			for _, member := range t.members(body) {
				o.isUse[member] = false
			}
		case "fn":
			for _, parameter := range t.members(d.name + 1) {
				declare(parameter, body, d.last)
			}
			for at := body; at < d.last; at++ {
				if name := t.declaredBy(at); t.is(at, "let", "var", "const") && t.isName(name) {
					declare(name, t.statementEnd(name), t.scopeEnd(name))
				}
			}
		}
	}
	for at := range t {
		if !o.isUse[at] {
			continue
		}
		for _, s := range slices.Backward(scopes[t[at].text]) {
			if s.from < at && at < s.to {
				o.target[at] = s.declared
				break
			}
		}
		if d := o.byName[o.target[at]]; d != nil {
			d.uses = append(d.uses, at)
		}
	}
	return nil
}

// isBuiltIn reports whether a token is one of some names, and the user has not declared that.
func (o *outline) isBuiltIn(at int, names ...string) bool {
	return o.t.is(at, names...) && o.isUse[at] && o.target[at] == 0
}
