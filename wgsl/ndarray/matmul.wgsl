// Multiplies [m, k] by [k, n] into [parts, m, n], where each part sums a span of k.
#include lib/tensor_value.wgsl

struct Params { count: u32, m: u32, k: u32, n: u32, span: u32 }

var<storage, read> left: array<Value>;
var<storage, read> right: array<Value>;
var<storage, read_write> results: array<Value>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let row = i / params.n % params.m;
  let column = i % params.n;
  let first = i / params.n / params.m * params.span;
  var sum = Value(0u);
  for (var at = first; at < min(first + params.span, params.k); at++) {
    sum = add(sum, multiply(left[row * params.k + at], right[at * params.n + column]));
  }
  results[i] = sum;
}
