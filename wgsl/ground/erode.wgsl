// Takes the least of a cell and the two that lie a shift before and after it. The arguments are the shift.
#include lib/ground_window.wgsl

var<storage, read> spots: array<u32>;
var<storage, read_write> least: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let before = place_of(cell) - params.arguments.xy;
  let after = place_of(cell) + params.arguments.xy;
  let first = spots[select(cell, index_of(before), is_inside(before))];
  let last = spots[select(cell, index_of(after), is_inside(after))];
  least[cell] = min(spots[cell], min(first, last));
}
