// Does float64 arithmetic whose results the host knows to the bit.
#include lib/ieee.wgsl
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> operands: array<F64>;
var<storage, read_write> answers: array<F64>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let a = operands[3u * i];
  let b = operands[3u * i + 1u];
  answers[4u * i] = f64_sub(a, b);
  answers[4u * i + 1u] = f64_sub(f64_mul(a, b), operands[3u * i + 2u]);
  answers[4u * i + 2u] = f64_div(a, b);
  answers[4u * i + 3u] = ieee_sqrt(ieee_abs(a));
}
