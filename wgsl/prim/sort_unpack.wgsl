// Parts the positions from the keys' high halves, which went through the sort in the bits above them. The shift
// extends the sign, which makes a void key's half all ones again.
#include lib/launch.wgsl

struct Params { quads: u32, position_bits: u32 }

var<storage, read_write> order: array<vec4u>;
var<storage, read_write> high: array<vec4i>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let quad = thread_index(id);
  if quad >= params.quads { return; }
  let words = order[quad];
  order[quad] = words & vec4((1u << params.position_bits) - 1u);
  high[quad] = bitcast<vec4i>(words) >> vec4(params.position_bits);
}
