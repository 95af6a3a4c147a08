// Applies one operator to two values of each row, in float64.
#include lib/launch.wgsl
#include lib/operand_number.wgsl

struct Params { left: Field, right: Field, left_constant: F64, right_constant: F64, count: u32, operation: u32 }

var<storage, read> left: array<u32>;
var<storage, read> right: array<u32>;
var<storage, read_write> results: array<vec2u>;

const ADD = 0u;
const SUBTRACT = 1u;
const MULTIPLY = 2u;
const DIVIDE = 3u;
const ONE = F64(0u, 0x3ff00000u);

fn order(a: F64, b: F64) -> F64 {
  if ieee_is_nan(a) | ieee_is_nan(b) { return F64_NAN; }
  return select(select(F64(0u), ONE, ieee_less(b, a)), ieee_negate(ONE), ieee_less(a, b));
}

fn apply(a: F64, b: F64) -> F64 {
  switch params.operation {
    case ADD, SUBTRACT: { return ieee_sub(a, select(b, ieee_negate(b), params.operation == ADD)); }
    case MULTIPLY: { return ieee_mul(a, b); }
    case DIVIDE: { return ieee_div(a, b); }
    default: { return order(a, b); }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  var a = params.left_constant;
  var b = params.right_constant;
  if params.left.kind != CONSTANT {
    let words = words_of(params.left, row);
    a = number_of(params.left, bits_of(params.left, row, vec2(left[words.x], left[words.y])));
  }
  if params.right.kind != CONSTANT {
    let words = words_of(params.right, row);
    b = number_of(params.right, bits_of(params.right, row, vec2(right[words.x], right[words.y])));
  }
  results[row] = apply(a, b);
}
