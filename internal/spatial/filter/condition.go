package filter

import (
	"go/token"
	"math"
	"math/big"

	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// value is a number for each point: a field, a constant, or a float64 that is worked out from two other values.
type value struct {
	kind valueKind
	field
	number float64
	// whole is the constant with all its digits, if it was written as an integer.
	whole       *big.Int
	operator    operator
	left, right *value
	// size counts the operators in the value.
	size int
}

type valueKind int

const (
	constantValue valueKind = iota
	fieldValue
	calculatedValue
)

// field is one value in each row of a column.
type field struct {
	array, component int
	stored           record.Type
	// bit, if set, is the one that a flag has in a byte.
	bit uint8
	// scale is the step in which a coordinate was stored, or 0.
	scale float64
	// noData, if set, is the value that stands for NaN.
	noData *float64
}

// operator mirrors wgsl/filter/calculate.wgsl.
type operator uint32

const (
	add operator = iota
	subtract
	multiply
	divide
	// order gives -1, 0 or 1 as the left value is less, equal or greater, and NaN if either is that.
	order
)

func constant(number float64) *value { return &value{number: number} }

func calculated(o operator, left, right *value) *value {
	if left.kind == constantValue && right.kind == constantValue {
		result := []float64{left.number}
		o.apply(result, []float64{right.number})
		return constant(result[0])
	}
	left, right = left.withNaNs(), right.withNaNs()
	return &value{kind: calculatedValue, field: field{stored: record.Float64}, operator: o, left: left, right: right, size: 1 + left.size + right.size}
}

// withNaNs returns a value that is NaN where a field has its no-data mark: only there is its order beside the mark 0.
func (v *value) withNaNs() *value {
	if v.noData == nil {
		return v
	}
	stored, mark := v.unmarked()
	side := calculated(order, stored, mark)
	return calculated(multiply, stored, calculated(divide, side, side))
}

func (v *value) unmarked() (stored, mark *value) {
	stored, mark = new(*v), constant(*v.noData)
	if stored.noData = nil; v.stored == record.Float32 {
		mark.number = float64(float32(mark.number))
	}
	return stored, mark
}

func negative(v *value) *value {
	if v.whole != nil {
		return &value{number: -v.number, whole: new(big.Int).Neg(v.whole)}
	}
	return calculated(multiply, v, constant(-1))
}

// condition is true or false for each point.
type condition struct {
	kind conditionKind
	// isNegated is only for the kinds inRange and everyNth.
	isNegated bool
	value     *value
	// low and high are keys of the value, and low is not above high. See keyFlips.
	low, high uint64
	n         int
	parts     []*condition
}

type conditionKind int

const (
	inRange conditionKind = iota
	everyNth
	inPolygons
	allOf
	anyOf
)

// join says how a condition meets the marks so far. It mirrors wgsl/lib/marks.wgsl.
type join uint32

const (
	replace join = iota
	and
	or
)

// join returns that of an allOf's or anyOf's parts.
func (c *condition) join() join {
	if c.kind == allOf {
		return and
	}
	return or
}

func always(holds bool) *condition { return &condition{kind: everyNth, n: 1, isNegated: !holds} }

func (c *condition) negate() *condition {
	switch c.kind {
	case allOf:
		c.kind = anyOf
	case anyOf:
		c.kind = allOf
	}
	for _, part := range c.parts {
		part.negate()
	}
	c.isNegated = !c.isNegated
	return c
}

// keyFlips returns the bits to flip in a value to get its key, which sorts like it as an unsigned integer: those for
// every value, and those for one whose top bit is set. NaNs lie beyond the infinities, and so in no range.
func keyFlips(t record.Type) (always, ifNegative uint64) {
	top := uint64(1) << (8*t.Size() - 1)
	switch t.Kind() {
	case 'i':
		return top, 0
	case 'f':
		return top, top - 1
	}
	return 0, 0
}

var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ, token.EQL: token.EQL, token.NEQ: token.NEQ,
}

// compare makes each comparison a range of keys, which every device tests exactly and in the value's stored type.
func compare(left *value, comparison token.Token, right *value) *condition {
	switch {
	case right.kind != constantValue && left.kind == constantValue:
		return compare(right, mirrored[comparison], left)
	case right.kind != constantValue:
		return compare(calculated(order, left, right), comparison, constant(0))
	case comparison == token.NEQ:
		return compare(left, token.EQL, right).negate()
	case math.IsNaN(right.number):
		return always(false)
	case left.noData != nil:
		stored, mark := left.unmarked()
		return &condition{kind: allOf, parts: []*condition{compare(stored, comparison, right), compare(stored, token.NEQ, mark)}}
	case left.kind == constantValue:
		c := compare(&value{kind: fieldValue, field: field{stored: record.Float64}}, comparison, right)
		key := prim.Ordinal(left.number)
		return always(c.kind == inRange && key >= c.low && key <= c.high)
	}
	least, greatest := keysEqualTo(left.field, constant(math.Inf(-1))), keysEqualTo(left.field, constant(math.Inf(1)))
	low, high, equal, one := least[0], greatest[1], keysEqualTo(left.field, right), big.NewInt(1)
	switch comparison {
	case token.EQL:
		low, high = equal[0], equal[1]
	case token.LSS:
		high = equal[0].Sub(equal[0], one)
	case token.LEQ:
		high = equal[1]
	case token.GTR:
		low = equal[1].Add(equal[1], one)
	case token.GEQ:
		low = equal[0]
	}
	if low.Cmp(high) > 0 {
		return always(false)
	}
	return &condition{kind: inRange, value: left, low: low.Uint64(), high: high.Uint64()}
}

// keysEqualTo returns the first key of a field that is not below a constant, and the last that is not above it.
// Where there is none, it is one past the end of all keys.
func keysEqualTo(f field, c *value) [2]*big.Int {
	switch f.stored {
	case record.Float32:
		return floatKeys(float32(c.number), float32(c.number))
	case record.Float64:
		slack := record.Slack(c.number, f.scale)
		return floatKeys(c.number-slack, c.number+slack)
	}
	first, last := c.whole, c.whole
	if c.whole == nil {
		number := min(max(c.number, -0x1p65), 0x1p65)
		first, _ = big.NewFloat(math.Ceil(number)).Int(nil)
		last, _ = big.NewFloat(math.Floor(number)).Int(nil)
	}
	zero, _ := keyFlips(f.stored)
	keys := new(big.Int).Lsh(big.NewInt(1), uint(8*f.stored.Size()))
	key := func(number *big.Int, shift int64) *big.Int {
		key := new(big.Int).Add(number, new(big.Int).SetUint64(zero))
		switch {
		case key.Sign() < 0:
			key.SetInt64(shift)
		case key.Cmp(keys) >= 0:
			key.Add(keys, big.NewInt(shift))
		}
		return key
	}
	return [2]*big.Int{key(first, 0), key(last, -1)}
}

func floatKeys[T prim.Float](first, last T) [2]*big.Int {
	if first == 0 { // Keys tell the two zeros apart, and both must count.
		first = T(math.Copysign(0, -1))
	}
	if last == 0 {
		last = 0
	}
	return [2]*big.Int{new(big.Int).SetUint64(prim.Ordinal(first)), new(big.Int).SetUint64(prim.Ordinal(last))}
}
