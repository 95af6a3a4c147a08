// Applies an operation to one or two arrays, a thread to each result. The result's index is taken apart axis by axis,
// and strides turn that into a place in each operand, so this also broadcasts, transposes and slices.
#include lib/tensor_value.wgsl
#if FLOAT
#include lib/tensor_functions.wgsl
#endif

// Each axis, fastest first, has a length of 2 or more and a stride in each operand.
struct Params { count: u32, op: u32, rank: u32, offset: u32, axes: array<vec4u, 31> }

var<storage, read> left: array<Value>;
var<storage, read> right: array<Value>;
var<storage, read_write> results: array<u32>;

fn arithmetic(a: Value, b: Value, i: u32) -> Value {
  switch params.op {
    case OP_Copy: { return a; }
    case OP_Position: { return Value(i); }
    case OP_Abs: { return magnitude(a); }
    case OP_Neg: { return negate(a); }
    case OP_Add, OP_Sub: { return add(a, select(b, negate(b), params.op == OP_Sub)); }
    case OP_Mul: { return multiply(a, b); }
    case OP_Div: { return divide(a, b); }
    case OP_Minimum, OP_Maximum: { return extreme(a, b, params.op == OP_Maximum); }
#if FLOAT
    default: { return function_of(a, params.op); }
#else
    default: { return a; }
#endif
  }
}

fn predicate(a: Value, b: Value) -> bool {
  let same = equal(a, b);
  let under = less(a, b);
  let over = less(b, a);
  switch params.op {
    case OP_IsNaN: { return is_nan(a); }
    case OP_IsInf: { return !is_finite(a) && !is_nan(a); }
    case OP_IsFinite: { return is_finite(a); }
    case OP_Not: { return is_zero(a); }
    case OP_Equal: { return same; }
    case OP_NotEqual: { return !same; }
    case OP_Less: { return under; }
    case OP_LessEqual: { return under | same; }
    case OP_Greater: { return over; }
    case OP_GreaterEqual: { return over | same; }
    case OP_And: { return !is_zero(a) && !is_zero(b); }
    case OP_Or: { return !is_zero(a) || !is_zero(b); }
    default: { return is_zero(a) != is_zero(b); }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  var at = vec2(params.offset, 0u);
  var rest = i;
  for (var k = 0u; k < params.rank; k++) {
    let axis = params.axes[k];
    at += (rest % axis.x) * axis.yz;
    rest /= axis.x;
  }
  let a = left[at.x];
  let b = right[at.y];
  if params.op >= OP_IsNaN {
    results[i] = u32(predicate(a, b));
    return;
  }
  let result = arithmetic(a, b, i);
#if WIDE
  results[2u * i] = result.x;
  results[2u * i + 1u] = result.y;
#else
  results[i] = result;
#endif
}
