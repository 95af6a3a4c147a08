// Turns the squares of a table of one neighbour into distances, by the rows of their queries.
#include lib/launch.wgsl
#include lib/ieee.wgsl

struct Params { count: u32 }

var<storage, read> asked: array<u32>;
var<storage, read> squares: array<vec2u>;
var<storage, read_write> distances: array<u32>;

const INFINITE = 0x7f800000u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let square = squares[index];
  distances[asked[index]] = select(INFINITE, ieee_to_f32(ieee_sqrt(square)), ieee_is_finite(square));
}
