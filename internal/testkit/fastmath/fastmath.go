// Package fastmath rewrites WGSL as a compiler with fast math may, so that a test on any device can show that answers
// do not depend on what such a compiler is free to change.
//
// It sees through each `let`, each function that only computes a value, and a cast to bits and back.
package fastmath

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Rules is a set of liberties.
type Rules uint

// The liberties that a compiler may take.
const (
	// Regroup makes a + (b + c) of (a + b) + c, and likewise of a product, in which a divisor becomes its reciprocal.
	Regroup Rules = 1 << iota
	// Reorder makes (a + c) + b of it.
	Reorder
	// Distribute makes a*k - b*k of (a - b) * k, where k is the same in each turn of a loop.
	Distribute
	// Factor does the reverse for any k, and takes a scale out of the squares that normalize sums.
	Factor
	// Fuse leaves some products unrounded in their sums, and splits the rest. The result needs a device with f64.
	Fuse
	// Finite assumes that no float is NaN or infinite.
	Finite
)

// Rewrite takes a whole shader without comments. It also names the functions that it changed, of those that main reaches.
func Rewrite(text string, rules Rules) (rewritten string, changed []string, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("rewriting a shader: %v", failure)
		}
	}()
	m := parseModule(text)
	var edits []edit
	for _, name := range slices.Sorted(maps.Keys(m.reached("main", map[string]bool{}))) {
		b := body{parser: parser{module: m}, rewriter: rewriter{rules, rand.New(rand.NewPCG(1, 2))}}
		if b.function(m.functions[name]); b.isChanged {
			edits, changed = append(edits, b.edits...), append(changed, name)
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.from] + e.text)
		done = e.to
	}
	if out.WriteString(text[done:]); strings.Contains(out.String(), fusedDouble) {
		out.WriteString(fusedDoubleSource)
	}
	return out.String(), changed, nil
}

// edit replaces a range of the source's bytes.
type edit struct {
	from, to int
	text     string
}

// body rewrites the statements of one function.
type body struct {
	parser
	rewriter
	edits     []edit
	isChanged bool
	copies    int
}

func (b *body) function(f function) {
	b.at, b.scopes = f.body, []scope{{}}
	for _, p := range f.parameters {
		b.declare(p.name, &node{text: p.name, kind: p.kind, isSteady: b.structs[p.kind] != nil})
	}
	b.statement()
}

func (b *body) statement() {
	switch b.next() {
	case "{":
		b.scopes = append(b.scopes, scope{})
		for !b.accept("}") {
			b.statement()
		}
		b.scopes = b.scopes[:len(b.scopes)-1]
	case "for":
		b.scopes = append(b.scopes, scope{})
		for b.next(); !b.accept(")"); {
			if !b.accept(";") {
				b.simple(false)
			}
		}
		b.statement()
		b.scopes = b.scopes[:len(b.scopes)-1]
	case "if", "while", "switch", "return":
		if b.peek() != ";" {
			b.value()
		}
	case "case", "default":
		b.skipTo("{")
	case "else", "loop", "continuing", "break", "continue", ";":
	default:
		b.at--
		b.simple(true)
	}
}

var assignment = regexp.MustCompile(`^([-+*/%&|^]|<<|>>)?=$`)

// simple takes a declaration, an assignment or an expression. In a loop's header there is no room for more statements.
func (b *body) simple(hasRoom bool) {
	first := b.at
	if b.accept("let", "var", "const") {
		b.declaration(first, hasRoom)
		return
	}
	left := b.expression()
	switch operator := b.peek(); {
	case b.accept("++", "--"):
	case !assignment.MatchString(operator):
		b.replace(first, "", left)
	case len(operator) == 2 && isFloat(left.kind) && left.form == name:
		b.next()
		b.replace(first, left.text+" = ", binary(operator[:1], left, b.expression()))
	default:
		b.next()
		b.value()
	}
}

// mostTerms bounds what a `let` passes on to its uses, which would otherwise grow exponentially.
const mostTerms = 12

func (b *body) declaration(first int, hasRoom bool) {
	keyword, declared := b.tokens[first].text, &node{text: b.next()}
	if b.accept(":") {
		declared.kind, hasRoom = b.kind(), false
	}
	if b.accept("=") {
		start := b.at
		value := b.expression()
		if declared.kind == "" {
			declared.kind = value.kind
		}
		if keyword == "let" && hasRoom && isFloat(value.kind) {
			b.passOn(first, declared.text, value)
			return
		}
		declared.isConstant, declared.isSteady = keyword == "const", keyword != "var" && value.isSteady
		b.replace(start, "", value)
	}
	b.declare(declared.text, declared)
}

// passOn makes a name stand for its arithmetic. The operands are copied, since they may change or be hidden before a use.
func (b *body) passOn(first int, declared string, value *node) {
	var copies strings.Builder
	known := map[string]*node{}
	var frozen func(n *node, isWhole bool) *node
	frozen = func(n *node, isWhole bool) *node {
		if n.isConstant && !isWhole || n.isCopy {
			return n
		}
		if n.form == arithmetic && !isWhole {
			return n.mapped(func(operand *node) *node { return frozen(operand, false) })
		}
		if known[n.String()] == nil {
			b.copies++
			known[n.String()] = &node{text: fmt.Sprint("copy_", b.copies), kind: n.kind, isSteady: n.isSteady, isCopy: true}
			fmt.Fprintf(&copies, "let copy_%d = %s; ", b.copies, b.print(n))
		}
		return known[n.String()]
	}
	b.declare(declared, frozen(value, value.isConstant || value.terms() > mostTerms))
	b.replace(first, copies.String()+"let "+declared+" = ", b.lookUp(declared))
}

func (b *body) value() {
	first := b.at
	b.replace(first, "", b.expression())
}

// replace puts a rewritten expression in place of the tokens from first up to the next.
func (b *body) replace(first int, before string, n *node) {
	last := b.tokens[b.at-1]
	b.edits = append(b.edits, edit{b.tokens[first].offset, last.offset + len(last.text), before + b.print(n)})
}

func (b *body) print(n *node) string {
	text := b.rewrite(n).String()
	b.isChanged = b.isChanged || text != n.String()
	return text
}
