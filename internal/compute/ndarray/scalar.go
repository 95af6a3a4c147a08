package ndarray

import "math"

func isFloat[T number]() bool { return T(1)/2 != 0 }

func isNaN[T number](x T) bool { return math.IsNaN(float64(x)) }

var floatFunctions = map[Op]func(float64) float64{
	Abs: math.Abs, Sqrt: math.Sqrt, Exp: math.Exp, Sin: math.Sin, Cos: math.Cos,
	Floor: math.Floor, Ceil: math.Ceil, Round: math.Round, Trunc: math.Trunc,
}

// arithmetic returns the function of an operation that keeps the type. A unary one ignores y.
func arithmetic[T number](op Op) func(x, y T) T {
	if f := floatFunctions[op]; f != nil && isFloat[T]() {
		return func(x, _ T) T { return T(f(float64(x))) }
	}
	switch op {
	case Abs:
		return func(x, _ T) T {
			if x < 0 {
				return -x
			}
			return x
		}
	case Neg:
		return func(x, _ T) T { return -x }
	case Add, Sum:
		return func(x, y T) T { return x + y }
	case Sub:
		return func(x, y T) T { return x - y }
	case Mul, Prod:
		return func(x, y T) T { return x * y }
	case Div:
		return func(x, y T) T {
			if y == 0 && !isFloat[T]() {
				return 0
			}
			return x / y
		}
	case Minimum, Min, All:
		return func(x, y T) T { return min(x, y) }
	case Maximum, Max, Any:
		return func(x, y T) T { return max(x, y) }
	}
	return func(x, _ T) T { return x } // a copy, or the rounding of an integer
}

// predicate returns the function of an operation that gives a bool. That of ArgMin and ArgMax says whether x beats y.
func predicate[T number](op Op) func(x, y T) bool {
	switch op {
	case IsNaN:
		return func(x, _ T) bool { return isNaN(x) }
	case IsInf:
		return func(x, _ T) bool { return math.IsInf(float64(x), 0) }
	case IsFinite:
		return func(x, _ T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }
	case Not:
		return func(x, _ T) bool { return x == 0 }
	case Equal:
		return func(x, y T) bool { return x == y }
	case NotEqual:
		return func(x, y T) bool { return x != y }
	case Less:
		return func(x, y T) bool { return x < y }
	case LessEqual:
		return func(x, y T) bool { return x <= y }
	case Greater:
		return func(x, y T) bool { return x > y }
	case GreaterEqual:
		return func(x, y T) bool { return x >= y }
	case And:
		return func(x, y T) bool { return x != 0 && y != 0 }
	case Or:
		return func(x, y T) bool { return x != 0 || y != 0 }
	case Xor:
		return func(x, y T) bool { return (x != 0) != (y != 0) }
	case ArgMin:
		return func(x, y T) bool { return x < y || (isNaN(x) && !isNaN(y)) }
	case ArgMax:
		return func(x, y T) bool { return x > y || (isNaN(x) && !isNaN(y)) }
	}
	return nil
}

// toInteger returns a conversion under which integers wrap, floats saturate and NaN is 0.
func toInteger[T, R number](lowest, highest R) func(T) R {
	if !isFloat[T]() {
		return func(x T) R { return R(x) }
	}
	return func(x T) R {
		switch {
		case isNaN(x):
			return 0
		case float64(x) <= float64(lowest):
			return lowest
		case float64(x) >= float64(highest):
			return highest
		}
		return R(x)
	}
}
