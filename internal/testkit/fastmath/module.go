package fastmath

import (
	"regexp"
	"slices"
	"strings"
)

type token struct {
	text   string
	offset int
}

var tokenPattern = regexp.MustCompile(`0x[\da-f.]+(p[-+]?\d+)?\w?|\d[\d.]*(e[-+]?\d+)?\w?|\w+|->|\+\+|--|&&|\|\||(<<|>>|[-+*/%&|^<>=!])=?|\S`)

// module is what a shader declares outside its functions. A type, here called a kind, is its text without aliases.
type module struct {
	tokens    []token
	aliases   map[string]int // where each definition starts
	globals   map[string]int
	structs   map[string][]field
	functions map[string]function
}

type field struct{ name, kind string }

type function struct {
	parameters []field
	result     string
	body, end  int
}

func parseModule(text string) *module {
	m := &module{aliases: map[string]int{}, globals: map[string]int{}, structs: map[string][]field{}, functions: map[string]function{}}
	for _, span := range tokenPattern.FindAllStringIndex(text, -1) {
		m.tokens = append(m.tokens, token{text[span[0]:span[1]], span[0]})
	}
	for at, t := range m.tokens {
		if t.text == "alias" {
			m.aliases[m.tokens[at+1].text] = at + 3
		}
	}
	for p := (parser{module: m}); p.at < len(m.tokens); {
		switch p.next() {
		case "struct":
			declared := p.next()
			m.structs[declared] = p.fields("}")
		case "fn":
			declared := p.next()
			m.functions[declared] = p.signature()
		case "var":
			p.skipTo(":")
			m.globals[m.tokens[p.at-1].text] = p.at
		case "const":
			declared := p.next()
			m.globals[declared] = p.at
		}
	}
	return m
}

// reached adds a function to a set, with all that it calls.
func (m *module) reached(name string, set map[string]bool) map[string]bool {
	if f, ok := m.functions[name]; ok && !set[name] {
		set[name] = true
		for at := f.body; at < f.end; at++ {
			if m.tokens[at+1].text == "(" {
				m.reached(m.tokens[at].text, set)
			}
		}
	}
	return set
}

type scope map[string]*node

type parser struct {
	*module
	at     int
	scopes []scope
}

func (p *parser) peek() string { return p.tokens[p.at].text }

func (p *parser) next() string {
	p.at++
	return p.tokens[p.at-1].text
}

func (p *parser) accept(texts ...string) bool {
	found := slices.Contains(texts, p.peek())
	if found {
		p.at++
	}
	return found
}

func (p *parser) skipTo(text string) {
	for p.peek() != text {
		p.at++
	}
}

func (p *parser) declare(name string, meaning *node) { p.scopes[len(p.scopes)-1][name] = meaning }

func (p *parser) lookUp(name string) *node {
	for _, s := range slices.Backward(p.scopes) {
		if s[name] != nil {
			return s[name]
		}
	}
	n := &node{text: name, kind: "bool"} // true, false or _
	if at, ok := p.globals[name]; ok {
		definition := parser{module: p.module, at: at + 1}
		if p.tokens[at].text == ":" {
			n.kind = definition.kind()
		} else {
			n.kind = definition.expression().kind
		}
		n.isConstant = p.tokens[at-2].text == "const"
		n.isSteady = n.isConstant || p.tokens[at-3].text == "uniform"
	}
	return n
}

func (p *parser) fields(closing string) []field {
	fields := []field{}
	for p.next(); !p.accept(closing); p.accept(",") {
		p.skipTo(":")
		declared := p.tokens[p.at-1].text
		p.next()
		fields = append(fields, field{declared, p.kind()})
	}
	return fields
}

// signature also passes over the body.
func (p *parser) signature() function {
	f := function{parameters: p.fields(")")}
	if p.accept("->") {
		f.result = p.kind()
	}
	f.body = p.at
	for depth := 0; depth > 0 || p.at == f.body; {
		depth += map[string]int{"{": 1, "}": -1}[p.next()]
	}
	f.end = p.at - 1
	return f
}

// template reads a name, with what follows it in angle brackets.
func (p *parser) template() string {
	text := p.next()
	if p.peek() == "<" {
		for text += p.next(); strings.Count(text, "<") > strings.Count(text, ">"); {
			text += p.next()
		}
	}
	return text
}

func (p *parser) kind() string { return p.resolve(p.template()) }

// resolve takes a pointer for what it points to.
func (m *module) resolve(kind string) string {
	if at, ok := m.aliases[kind]; ok {
		return (&parser{module: m, at: at}).kind()
	}
	if target, ok := strings.CutPrefix(kind, "ptr<function,"); ok {
		return m.resolve(strings.TrimSuffix(target, ">"))
	}
	return kind
}
