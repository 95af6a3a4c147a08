// Closes the gaps that short rows leave in a table.
#include lib/launch.wgsl

struct Params { count: u32, k: u32 }

var<storage, read> starts: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read> squares: array<vec2u>;
var<storage, read_write> packed_rows: array<u32>;
var<storage, read_write> packed_squares: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count * params.k { return; }
  let place = starts[index / params.k] + index % params.k;
  if place >= starts[index / params.k + 1u] { return; }
  packed_rows[place] = rows[index];
  packed_squares[place] = squares[index];
}
