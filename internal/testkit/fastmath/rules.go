package fastmath

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type rewriter struct {
	rules  Rules
	random *rand.Rand
}

func (r rewriter) rewrite(n *node) *node {
	for _, step := range []struct {
		rules Rules
		apply func(*node) *node
	}{{Distribute, distribute}, {Factor, factor}, {Regroup | Reorder, r.regroup}, {Finite, assumeFinite}, {Fuse, r.fuse}} {
		if r.rules&step.rules != 0 {
			n = step.apply(n)
		}
	}
	return n
}

func distribute(n *node) *node {
	if n = n.mapped(distribute); !n.is("*", "/") {
		return n
	}
	sum, scale := n.operands[0], n.operands[1]
	if n.is("*") && sum.isSteady {
		sum, scale = scale, sum
	}
	if !sum.is("+", "-") || sum.isSteady || !scale.isSteady {
		return n
	}
	return binary(sum.text, distribute(binary(n.text, sum.operands[0], scale)), distribute(binary(n.text, sum.operands[1], scale)))
}

// link is a term of a sum or a factor of a product, which may be subtracted or divided by.
type link struct {
	*node
	isInverse bool
}

// chain is the operators that make a sum or a product.
type chain struct{ direct, inverse string }

var sum, product = chain{"+", "-"}, chain{"*", "/"}

func (c chain) links(n *node, isInverse bool) []link {
	if !n.is(c.direct, c.inverse) {
		return []link{{n, isInverse}}
	}
	return append(c.links(n.operands[0], isInverse), c.links(n.operands[1], isInverse != n.is(c.inverse))...)
}

func (c chain) value(l link) *node {
	switch {
	case !l.isInverse:
		return l.node
	case c == sum:
		return newNode(prefix, "-", l.kind, l.node)
	}
	return binary("/", newNode(name, "1.0", "f32"), l.node)
}

func (c chain) join(links []link) *node {
	n := c.value(links[0])
	for _, l := range links[1:] {
		if c == sum && l.isInverse {
			n = binary("-", n, l.node)
		} else {
			n = binary(c.direct, n, c.value(l))
		}
	}
	return n
}

func (r rewriter) regroup(n *node) *node {
	c := sum
	if n.is("*", "/") {
		c = product
	}
	links := c.links(n, false)
	if len(links) == 1 {
		return n.mapped(r.regroup)
	}
	for i := range links {
		links[i].node = r.regroup(links[i].node)
	}
	if r.rules&Reorder != 0 {
		slices.Reverse(links[1:])
	} else if len(links) > 2 {
		slices.Reverse(links)
	}
	return c.join(links)
}

func factor(n *node) *node {
	if n = n.mapped(factor); n.form == call && n.text == "normalize" {
		return factorLength(n)
	}
	terms := sum.links(n, false)
	for i, first := range terms {
		for j, second := range terms[:i] {
			if common, a, b := commonFactor(first.node, second.node); common != nil {
				terms[j] = link{node: binary("*", common, sum.join([]link{{b, second.isInverse}, {a, first.isInverse}}))}
				return factor(sum.join(slices.Delete(terms, i, i+1)))
			}
		}
	}
	return n
}

func commonFactor(a, b *node) (common, restOfA, restOfB *node) {
	if a.is("*") && b.is("*") {
		for i, x := range a.operands {
			for j, y := range b.operands {
				if x.String() == y.String() {
					return x, a.operands[1-i], b.operands[1-j]
				}
			}
		}
	}
	return nil, nil, nil
}

func factorLength(n *node) *node {
	scaled := n.operands[0]
	if !scaled.is("*", "/") || widthOf(scaled.operands[1].kind) > 1 {
		return n
	}
	vector, scale := scaled.operands[0], product.value(link{scaled.operands[1], scaled.is("/")})
	square := binary("*", newNode(call, "dot", "f32", vector, vector), binary("*", scale, scale))
	return binary("*", scaled, newNode(call, "inverseSqrt", "f32", square))
}

var opposites = map[string]string{"<": ">=", ">": "<=", "<=": ">", ">=": "<"}

func assumeFinite(n *node) *node {
	if n = n.mapped(assumeFinite); n.form != infix || n.isConstant {
		return n
	}
	a, b := n.operands[0], n.operands[1]
	switch {
	case n.text == "&" && a.form == call && isCast(a.text) && isFloat(a.operands[0].kind) && strings.Contains(b.String(), "0x7f800000"):
		return newNode(name, fmt.Sprintf("min(%v, %s(0x7f000000u))", n, n.kind), n.kind)
	case !isFloat(a.kind) || precedence[n.text] != comparison:
		return n
	case opposites[n.text] != "":
		return newNode(prefix, "!", n.kind, binary(opposites[n.text], a, b))
	}
	differ := binary("|", binary("<", a, b), binary(">", a, b))
	if n.text == "==" {
		return newNode(prefix, "!", n.kind, differ)
	}
	return differ
}

// Halves of 26 bits have products that are exact, or nearly.
const (
	fusedDouble       = "fused_f64"
	fusedDoubleSource = `
fn upper_half(a: f64) -> f64 { return bitcast<f64>((bitcast<u64>(a) >> 27u) << 27u); }
fn fused_f64(a: f64, b: f64, c: f64) -> f64 {
  return (upper_half(a) * upper_half(b) + c) + (upper_half(a) * (b - upper_half(b)) + (a - upper_half(a)) * b);
}
`
)

// fuse works in f64, where a product of two f32 is exact, because a software driver splits even a call of fma.
func (r rewriter) fuse(n *node) *node {
	if !n.is("+", "-") {
		return n.mapped(r.fuse)
	}
	terms := []link{{node: n.operands[0]}, {n.operands[1], n.is("-")}}
	if terms[1].is("*") && (!terms[0].is("*") || r.random.IntN(2) == 0) {
		slices.Reverse(terms)
	}
	if !terms[0].is("*") || n.kind != "f64" && r.random.IntN(3) == 0 {
		return n.mapped(r.fuse)
	}
	a := r.fuse(sum.value(link{terms[0].operands[0], terms[0].isInverse}))
	b, c := r.fuse(terms[0].operands[1]), r.fuse(sum.value(terms[1]))
	if n.kind == "f64" {
		return newNode(call, fusedDouble, n.kind, a, b, c)
	}
	return newNode(name, fmt.Sprintf("%s(%s * %s + %s)", n.kind, widened(a), widened(b), widened(c)), n.kind)
}

func widened(n *node) string {
	if width := widthOf(n.kind); width > 1 {
		return fmt.Sprintf("vec%d<f64>(vec%df(%v))", width, width, n)
	}
	return fmt.Sprintf("f64(f32(%v))", n)
}
