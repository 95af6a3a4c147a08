package ndarray

import (
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Type is the type of an array's values.
type Type uint32

// The types, numbered as in wgsl/ndarray/cast.wgsl.
const (
	Float32 Type = iota
	Float64
	Int32
	Uint32
	Int64
	Bool
)

var types = [...]struct {
	name         string
	bytes, words int // of a value on cpu, and on a GPU
	flags        string
	host         hostForms
}{
	Float32: {"float32", 4, 1, "FLOAT", host[float32]{}},
	Float64: {"float64", 8, 2, "FLOAT WIDE DOUBLE", host[float64]{}},
	Int32:   {"int32", 4, 1, "SIGNED", host[int32]{}},
	Uint32:  {"uint32", 4, 1, "", host[uint32]{}},
	Int64:   {"int64", 8, 2, "SIGNED WIDE", host[int64]{}},
	Bool:    {"bool", 1, 1, "", host[uint8]{}},
}

func (t Type) String() string { return types[t].name }

// TypeOf returns the Type of T.
func TypeOf[T device.Value]() Type {
	switch any(*new(T)).(type) {
	case float32:
		return Float32
	case float64:
		return Float64
	case int32:
		return Int32
	case int64:
		return Int64
	case bool:
		return Bool
	}
	return Uint32
}

// Op is an operation. Kernels get its number as a uniform, and know it by a constant such as OP_Add.
type Op uint32

// The operations. Those from IsNaN to Xor give bools.
const (
	Copy Op = iota
	Position
	Abs
	Neg
	Sqrt
	Exp
	Sin
	Cos
	Floor
	Ceil
	Round
	Trunc
	Add
	Sub
	Mul
	Div
	Minimum
	Maximum
	IsNaN
	IsInf
	IsFinite
	Not
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	And
	Or
	Xor
	Sum
	Prod
	Min
	Max
	ArgMin
	ArgMax
	All
	Any
	MatMul
)

var (
	single  = []Type{Float32}
	floats  = []Type{Float32, Float64}
	numbers = []Type{Float32, Float64, Int32, Uint32, Int64}
	bools   = []Type{Bool}
	every   = []Type{Float32, Float64, Int32, Uint32, Int64, Bool}
)

// operations says which types each operation takes on each kind of device.
var operations = [...]struct {
	name     string
	cpu, gpu []Type
}{
	Copy:         {"Copy", every, every},
	Position:     {"Position", []Type{Uint32}, []Type{Uint32}},
	Abs:          {"Abs", numbers, numbers},
	Neg:          {"Neg", numbers, numbers},
	Sqrt:         {"Sqrt", floats, floats},
	Exp:          {"Exp", floats, single},
	Sin:          {"Sin", floats, single},
	Cos:          {"Cos", floats, single},
	Floor:        {"Floor", numbers, numbers},
	Ceil:         {"Ceil", numbers, numbers},
	Round:        {"Round", numbers, numbers},
	Trunc:        {"Trunc", numbers, numbers},
	Add:          {"Add", numbers, numbers},
	Sub:          {"Sub", numbers, numbers},
	Mul:          {"Mul", numbers, numbers},
	Div:          {"Div", numbers, numbers},
	Minimum:      {"Minimum", every, every},
	Maximum:      {"Maximum", every, every},
	IsNaN:        {"IsNaN", every, every},
	IsInf:        {"IsInf", every, every},
	IsFinite:     {"IsFinite", every, every},
	Not:          {"Not", every, every},
	Equal:        {"Equal", every, every},
	NotEqual:     {"NotEqual", every, every},
	Less:         {"Less", every, every},
	LessEqual:    {"LessEqual", every, every},
	Greater:      {"Greater", every, every},
	GreaterEqual: {"GreaterEqual", every, every},
	And:          {"And", every, every},
	Or:           {"Or", every, every},
	Xor:          {"Xor", every, every},
	Sum:          {"Sum", numbers, numbers},
	Prod:         {"Prod", numbers, numbers},
	Min:          {"Min", every, every},
	Max:          {"Max", every, every},
	ArgMin:       {"ArgMin", every, every},
	ArgMax:       {"ArgMax", every, every},
	All:          {"All", bools, bools},
	Any:          {"Any", bools, bools},
	MatMul:       {"MatMul", numbers, numbers},
}

func (op Op) String() string { return operations[op].name }

func (op Op) givesBool() bool { return op >= IsNaN && op <= Xor }

// supports reports whether the work can go on with op, and fails it if the table says otherwise.
func (c *Calc) supports(op Op, t Type) bool {
	dev, allowed, remedy := "cpu", operations[op].cpu, "cast them to another type"
	if c.job != nil {
		if slices.Contains(allowed, t) {
			remedy = "cast them to float32, or use the cpu device"
		}
		dev, allowed = "gpu", operations[op].gpu
	}
	if !slices.Contains(allowed, t) {
		c.Failf("%v of %v values is %w on the %s device; %s", op, t, gpu.ErrUnsupported, dev, remedy)
	}
	return c.err == nil
}

// operationNumbers declares a constant such as OP_Add for each operation.
func operationNumbers(d *gpu.Declaration) {
	for op, row := range operations {
		gpu.Constant("OP_"+row.name, op)(d)
	}
}

// eachType declares a variant for each type. Bools and uint32s share one.
var eachType = gpu.OneOf(types[Float32].flags, types[Float64].flags, types[Int32].flags, types[Uint32].flags, types[Int64].flags)

// kernel returns the one variant of k that serves every operation on t.
func (t Type) kernel(k gpu.Kernel) gpu.Kernel { return k.With(types[t].flags, true) }
