// Lists the marked rows, given the exclusive prefix sum of their marks and its total.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> places: array<u32>;
var<storage, read_write> rows: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let place = places[row];
  if places[row + 1u] != place { rows[place] = row; }
}
