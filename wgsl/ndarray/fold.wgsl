// A pass of a reduction: turns [outer, length, inner] into [outer, parts, inner]. A thread takes every parts-th value,
// so that neighbours read neighbours. ArgMin and ArgMax carry along where each value first was.
#include lib/tensor_value.wgsl

struct Params { count: u32, op: u32, length: u32, parts: u32, inner: u32, placed: u32 }

var<storage, read> source: array<Value>;
var<storage, read> source_places: array<u32>;
var<storage, read_write> results: array<Value>;
var<storage, read_write> places: array<u32>;

fn place_of(at: u32, k: u32) -> u32 {
  if params.placed == 0u { return k; }
  return source_places[at];
}

fn beats(a: Value, b: Value) -> bool {
  let greatest = params.op == OP_ArgMax;
  return less(select(a, b, greatest), select(b, a, greatest)) || (is_nan(a) && !is_nan(b));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let first = i / params.inner % params.parts;
  let base = i / params.inner / params.parts * params.length * params.inner + i % params.inner;
  var result = source[base + first * params.inner];
  var place = place_of(base + first * params.inner, first);
  for (var k = first + params.parts; k < params.length; k += params.parts) {
    let at = base + k * params.inner;
    let value = source[at];
    switch params.op {
      case OP_Sum: { result = add(result, value); }
      case OP_Prod: { result = multiply(result, value); }
      case OP_ArgMin, OP_ArgMax: {
        let other = place_of(at, k);
        if beats(value, result) || (other < place && !beats(result, value)) {
          result = value;
          place = other;
        }
      }
      default: { result = extreme(result, value, params.op == OP_Max || params.op == OP_Any); }
    }
  }
  results[i] = result;
  if params.op == OP_ArgMin || params.op == OP_ArgMax { places[i] = place; }
}
