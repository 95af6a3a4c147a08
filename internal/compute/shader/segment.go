package shader

import (
	"cmp"
	"strings"
)

// generated starts every name that segmenting adds to a kernel.
const generated = "segmented_"

// edit replaces a token.
type edit struct {
	token
	replacement string
}

// accessor is a function that carries out a statement on whichever segment holds an index.
type accessor struct {
	parameters, result string // besides the index
	statement          string // with %s for the element; none for the array's length
}

var assignments = strings.Fields("= += -= *= /= %= &= |= ^= <<= >>= ++ --")

// planSegments finds the edits that turn each use of the array into a call of an accessor. It runs for input of any
// size, so that a kernel which cannot be segmented fails in its first test.
func (a *Array) planSegments(text string, t tokens) error {
	for _, at := range t.globalUses(a.Name) {
		if complaint := a.redirect(t, at); complaint != "" {
			return faultAt(text, t[at], "buffer "+a.Name+" cannot be segmented: "+complaint)
		}
	}
	return nil
}

// redirect plans one use, or says why it cannot.
func (a *Array) redirect(t tokens, at int) (complaint string) {
	function := ""
	if t.is(at-1, "&") && t.is(at-2, "(") {
		function = t[at-3].text
	}
	if function == "arrayLength" {
		a.replace(t, at-3, a.call("length", accessor{}), "(", "", "")
		return ""
	}
	if !t.is(at+1, "[") {
		return "use it only with an index"
	}
	closing := t[at+1].partner
	if strings.HasPrefix(function, "atomic") {
		a.replace(t, at-3, a.call(function, a.atomic(function)), "(", "", "u32", "(")
		a.replace(t, closing, ")")
		return ""
	}
	first, after := t.reference(at)
	switch {
	case t.isAddressOf(first - 1):
		return "only an atomic function may take an element's address"
	case !t.is(after, assignments...):
		a.replace(t, at, a.load(), "(u32(")
		a.replace(t, closing, "))")
		return ""
	case after == closing+1:
		return a.redirectStore(t, at, after, "")
	case after == closing+3 && t.is(closing+1, "."):
		a.replace(t, closing+1, "", "")
		return a.redirectStore(t, at, after, "."+t[closing+2].text)
	}
	return "assign only to a[i] or a[i].x"
}

// reference returns the first token of the indexed name at a token, and the one after its end. That takes in components,
// and parentheses around it.
func (t tokens) reference(at int) (first, after int) {
	for first, after = at, at+1; ; {
		switch {
		case t.is(after, "["):
			after = t[after].partner + 1
		case t.is(after, "."):
			after += 2
		case t.is(after, ")") && t[after].partner == first-1:
			first, after = first-1, after+1
		default:
			return first, after
		}
	}
}

// redirectStore plans an assignment to an element, or to a component such as ".x".
func (a *Array) redirectStore(t tokens, at, operator int, component string) (complaint string) {
	value := a.element
	if component != "" {
		value = a.scalar
	}
	store := a.call("store"+strings.TrimPrefix(component, "."), accessor{parameters: ", value: " + value, statement: "%s" + component + " = value;"})
	closing, end := t[at+1].partner, t.statementEnd(operator)
	if t.is(operator, "=") {
		a.replace(t, at, store, "(u32(")
		a.replace(t, closing, ")")
		a.replace(t, operator, ",")
		a.replace(t, end, ")"+t[end].text)
		return ""
	}
	if !t.is(t[at].parent, "{") {
		return "update it in a loop's body, not in its header"
	}
	const index = generated + "index" // holds it, since it may have effects
	operation := cmp.Or(map[string]string{"++": "+ (1", "--": "- (1"}[t[operator].text], strings.TrimSuffix(t[operator].text, "=")+" (")
	a.replace(t, at, "{ let "+index+" = ", "u32(")
	a.replace(t, closing, ");")
	a.replace(t, operator, store+"("+index+", "+a.load()+"("+index+")"+component+" "+operation)
	a.replace(t, end, ")); }")
	return ""
}

func (a *Array) load() string {
	return a.call("load", accessor{result: a.element, statement: "return %s;"})
}

func (a *Array) atomic(function string) accessor {
	value := ", value: " + a.scalar
	switch function {
	case "atomicLoad":
		return accessor{"", a.scalar, "return atomicLoad(&%s);"}
	case "atomicStore":
		return accessor{value, "", "atomicStore(&%s, value);"}
	case compareExchange:
		return accessor{
			", compared: " + a.scalar + value, a.generate("exchange"),
			"let r = " + compareExchange + "(&%s, compared, value); return " + a.generate("exchange") + "(r.old_value, r.exchanged);",
		}
	}
	return accessor{value, a.scalar, "return " + function + "(&%s, value);"}
}

// compareExchange returns a type that has no name in WGSL, so its accessor returns a struct with the same members.
const compareExchange = "atomicCompareExchangeWeak"

// generate puts the part first, so that the names for one array are never those for another.
func (a *Array) generate(part string) string { return generated + part + "_" + a.Name }

// call notes that an accessor is needed, and returns its name.
func (a *Array) call(operation string, needed accessor) string {
	a.accessors[operation] = needed
	return a.generate(operation)
}

// replace edits consecutive tokens.
func (a *Array) replace(t tokens, first int, replacements ...string) {
	for i, replacement := range replacements {
		a.edits = append(a.edits, edit{t[first+i], replacement})
	}
}
