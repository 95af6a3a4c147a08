// The mean distance from each query of a table to its neighbours, summed from the nearest on.
#include lib/ieee.wgsl
#include lib/launch.wgsl

struct Params { count: u32, k: u32 }

const NONE = 0xffffffffu;

var<storage, read> asked: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read> squares: array<vec2u>;
var<storage, read_write> means: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let query = thread_index(id);
  if query >= params.count { return; }
  var sum = F64(0u);
  var found = 0u;
  for (; found < params.k; found++) {
    let place = query * params.k + found;
    let square = squares[place];
    if rows[place] == NONE { break; }
    sum = ieee_add(sum, select(square, ieee_sqrt(square), ieee_is_finite(square) & !ieee_is_zero(square)));
  }
  means[asked[query]] = ieee_div(sum, ieee_from_f32(bitcast<u32>(f32(found))));
}
