package filter

import (
	"cmp"
	"go/ast"
	"go/token"
	"math"
	"math/big"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	operators = map[token.Token]operator{token.ADD: add, token.SUB: subtract, token.MUL: multiply, token.QUO: divide}
	groups    = map[token.Token]conditionKind{token.LAND: allOf, token.LOR: anyOf}
)

// compiler turns an expression's tree into a condition. Without a schema it only finds mistakes, and allows any name.
type compiler struct {
	*source
	schema *geom.Cloud
}

func compile(text string, schema *geom.Cloud) (*condition, error) {
	s, tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	return compiler{s, schema}.condition(tree)
}

func (c compiler) condition(node ast.Expr) (*condition, error) {
	switch node := ast.Unparen(node).(type) {
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			inner, err := c.condition(node.X)
			if err != nil {
				return nil, err
			}
			return inner.negate(), nil
		}
	case *ast.BinaryExpr:
		if kind, ok := groups[node.Op]; ok {
			left, leftErr := c.condition(node.X)
			right, rightErr := c.condition(node.Y)
			return &condition{kind: kind, parts: []*condition{left, right}}, cmp.Or(leftErr, rightErr)
		}
		if isComparison(node) {
			return c.comparison(node)
		}
	}
	v, err := c.value(node)
	switch {
	case err != nil:
		return nil, err
	case v.stored == record.Bool:
		return compare(v, token.NEQ, constant(0)), nil
	case v.kind == constantValue:
		return nil, c.mistakeIn(node, "a number is no condition; compare something with it, as in class == 2 || class == 6")
	}
	return nil, c.mistakeIn(node, "this is a number, not a condition; compare it, as in z > 0 or !(z > 0)")
}

func isComparison(node ast.Expr) bool {
	binary, ok := node.(*ast.BinaryExpr)
	return ok && mirrored[binary.Op] != token.ILLEGAL
}

func (c compiler) comparison(node *ast.BinaryExpr) (*condition, error) {
	if isComparison(node.X) {
		return nil, c.mistakeIn(node, "comparisons cannot be chained; join them with &&, as in 1 < x && x < 2")
	}
	left, right, err := c.operands(node)
	if err != nil {
		return nil, err
	}
	for _, pair := range [][2]*value{{left, right}, {right, left}} {
		if color, level := pair[0], pair[1]; color.array == record.Colors && level.kind == constantValue && level.number > 1 {
			return nil, c.mistakeIn(node, "colours run from 0 to 1; divide a level by that of white, as in 128/255")
		}
	}
	return compare(left, node.Op, right), nil
}

func (c compiler) operands(node *ast.BinaryExpr) (left, right *value, err error) {
	if left, err = c.value(node.X); err == nil {
		right, err = c.value(node.Y)
	}
	return left, right, err
}

func (c compiler) value(node ast.Expr) (*value, error) {
	switch node := ast.Unparen(node).(type) {
	case *ast.BasicLit:
		return c.number(node)
	case *ast.Ident:
		return c.named(node, -1)
	case *ast.IndexExpr:
		name, isName := node.X.(*ast.Ident)
		index, err := strconv.Atoi(c.textOf(node.Index))
		if _, isNumber := node.Index.(*ast.BasicLit); !isName || !isNumber || err != nil {
			return nil, c.mistakeIn(node, "give a name and one whole number, as in normals[2]")
		}
		return c.named(name, index)
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return nil, c.mistakeIn(node, "! belongs before a whole condition in brackets, as in !(z > 2)")
		}
		v, err := c.value(node.X)
		if err == nil && node.Op == token.SUB {
			return negative(v), nil
		}
		return v, err
	case *ast.BinaryExpr:
		if o, ok := operators[node.Op]; ok {
			left, right, err := c.operands(node)
			if err != nil {
				return nil, err
			}
			return calculated(o, left, right), nil
		}
	}
	return nil, c.mistakeIn(node, "this is a condition, not a number; join conditions with && or ||")
}

// textOf returns a node's first word.
func (c compiler) textOf(node ast.Node) string { return c.words[wordAt(node.Pos())].text }

func (c compiler) number(node *ast.BasicLit) (*value, error) {
	number, err := strconv.ParseFloat(c.textOf(node), 64)
	switch {
	case math.IsInf(number, 0):
		return nil, c.mistakeIn(node, "this number is too large")
	case err != nil:
		return nil, c.mistakeIn(node, "write a number as 12, 0.5 or 1e6")
	}
	whole, _ := new(big.Int).SetString(c.textOf(node), 10)
	return &value{number: number, whole: whole}, nil
}
