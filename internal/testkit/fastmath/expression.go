package fastmath

import (
	"slices"
	"strings"
)

type form int

const (
	name       form = iota // or a literal
	arithmetic             // +, -, * or / on float scalars and vectors
	infix                  // any other operator between two operands
	prefix
	call
	member
	index
)

type node struct {
	form       form
	text, kind string
	operands   []*node
	// A steady value is the same in each turn of a loop, as far as one function shows. A copy never changes.
	isConstant, isSteady, isCopy bool
}

func newNode(form form, text, kind string, operands ...*node) *node {
	n := &node{form: form, text: text, kind: kind, operands: operands, isConstant: true, isSteady: true}
	for _, operand := range operands {
		n.isConstant, n.isSteady = n.isConstant && operand.isConstant, n.isSteady && operand.isSteady
	}
	return n
}

func (n *node) is(operators ...string) bool {
	return n.form == arithmetic && !n.isConstant && slices.Contains(operators, n.text)
}

func (n *node) mapped(change func(*node) *node) *node {
	changed := *n
	changed.operands = nil
	for _, operand := range n.operands {
		changed.operands = append(changed.operands, change(operand))
	}
	return &changed
}

func (n *node) terms() int {
	if n.form != arithmetic {
		return 1
	}
	return n.operands[0].terms() + n.operands[1].terms()
}

func (n *node) String() string {
	var texts []string
	for _, operand := range n.operands {
		texts = append(texts, operand.String())
	}
	switch n.form {
	case arithmetic, infix:
		return "(" + texts[0] + " " + n.text + " " + texts[1] + ")"
	case prefix:
		if n.text == "&" {
			return "&" + texts[0]
		}
		return "(" + n.text + texts[0] + ")"
	case call:
		return n.text + "(" + strings.Join(texts, ", ") + ")"
	case member:
		return texts[0] + "." + n.text
	case index:
		return texts[0] + "[" + texts[1] + "]"
	default:
		return n.text
	}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": comparison, "!=": comparison, "<": comparison, ">": comparison, "<=": comparison,
	">=": comparison, "<<": 7, ">>": 7, "+": 8, "-": 8, "*": 9, "/": 9, "%": 9,
}

const comparison = 6

func binary(operator string, a, b *node) *node {
	kind := commonKind(a, b)
	switch {
	case isMatrix(a.kind) && widthOf(b.kind) > 1:
		kind = vectorOf("f32", int(a.kind[5]-'0'))
	case isMatrix(b.kind) && widthOf(a.kind) > 1:
		kind = vectorOf("f32", int(b.kind[3]-'0'))
	case isMatrix(a.kind):
		kind = a.kind
	case isMatrix(b.kind):
		kind = b.kind
	case precedence[operator] == comparison:
		kind = vectorOf("bool", widthOf(kind))
	case isFloat(kind) && strings.Contains("+-*/", operator):
		return newNode(arithmetic, operator, kind, a, b)
	}
	return newNode(infix, operator, kind, a, b)
}

func (p *parser) expression() *node { return p.above(0) }

func (p *parser) above(level int) *node {
	n := p.unary()
	for precedence[p.peek()] > level {
		operator := p.next()
		n = binary(operator, n, p.above(precedence[operator]))
	}
	return n
}

func (p *parser) unary() *node {
	if operator := p.peek(); p.accept("-", "!", "~", "*", "&") {
		operand := p.unary()
		return newNode(prefix, operator, operand.kind, operand)
	}
	for n := p.primary(); ; {
		switch {
		case p.accept("."):
			n = p.pick(n, p.next())
		case p.accept("["):
			n = newNode(index, "", p.elementOf(n.kind), n, p.expression())
			p.next()
		default:
			return n
		}
	}
}

// pick takes components of a vector's arithmetic, as a compiler does that works on scalars.
func (p *parser) pick(n *node, components string) *node {
	if n.form != arithmetic {
		return newNode(member, components, p.memberOf(n.kind, components), n)
	}
	picked := n.mapped(func(operand *node) *node {
		if widthOf(operand.kind) == 1 {
			return operand
		}
		return p.pick(operand, components)
	})
	return binary(n.text, picked.operands[0], picked.operands[1])
}

func (p *parser) primary() *node {
	text := p.peek()
	switch {
	case p.accept("("):
		defer p.next()
		return p.expression()
	case text[0] >= '0' && text[0] <= '9':
		p.next()
		if strings.ContainsAny(text, ".p") || !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, "ef") {
			return newNode(name, text, "f32")
		}
		return newNode(name, text, "u32")
	case p.tokens[p.at+1].text == "(" || text == "bitcast" || text == "array" || widthOf(text) > 1 && len(text) == len("vec2"):
		callee := p.template()
		var arguments []*node
		for p.next(); !p.accept(")"); p.accept(",") {
			arguments = append(arguments, p.expression())
		}
		return p.call(callee, arguments)
	}
	return p.lookUp(p.next())
}

func (p *parser) call(callee string, arguments []*node) *node {
	if f, ok := p.functions[callee]; ok {
		if value := p.inlined(f, arguments); value != nil {
			return value
		}
		n := newNode(call, callee, f.result, arguments...)
		n.isConstant = false
		return n
	}
	kind := p.resultOf(callee, arguments)
	switch {
	case callee == "fma":
		return binary("+", binary("*", arguments[0], arguments[1]), arguments[2])
	case isCast(callee) && arguments[0].form == call && isCast(arguments[0].text) && arguments[0].operands[0].kind == kind:
		return arguments[0].operands[0]
	}
	n := newNode(call, callee, kind, arguments...)
	n.isConstant = n.isConstant && !isCast(callee)
	return n
}

func isCast(callee string) bool { return strings.HasPrefix(callee, "bitcast<") }

// inlined returns the value of a function that has only `let` and `return`, if that is arithmetic which the caller's can
// mix with. Any other function stays a call, and so has one form for all its callers.
func (p *parser) inlined(f function, arguments []*node) *node {
	if !isFloat(f.result) {
		return nil
	}
	inner := parser{module: p.module, at: f.body + 1, scopes: []scope{{}}}
	for i, parameter := range f.parameters {
		inner.declare(parameter.name, arguments[i])
	}
	for ; inner.accept("let"); inner.next() {
		declared := inner.next()
		inner.skipTo("=")
		inner.next()
		inner.declare(declared, inner.expression())
	}
	if !inner.accept("return") {
		return nil
	}
	value := inner.expression()
	isVector := value.form == call && widthOf(value.text) > 1 && value.operands[0].form == arithmetic
	if value.kind == f.result && (value.form == arithmetic || isVector || slices.Contains(arguments, value)) {
		return value
	}
	return nil
}
