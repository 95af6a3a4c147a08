// Raises the top of each node above a cell to that of the cell's patches. Tops are positive floats, which sort as their bits.
#include lib/launch.wgsl
#include lib/patches.wgsl
#include lib/tree.wgsl

struct Params { count: u32, levels: u32, root: u32 }

var<storage, read> rows: array<u32>;
var<storage, read> cells: array<u32>;
var<storage, read> nodes: array<vec4u>;
var<storage, read> patches: array<vec4u>;
var<storage, read_write> tops: array<atomic<u32>>;

// Makes up for rounding, and keeps a top positive.
const SLACK = 0.01;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = thread_index(id);
  if slot >= params.count { return; }
  let at = 3u * rows[slot];
  let cell = vec3(cells[at], cells[at + 1u], cells[at + 2u]);
  var top = 0u;
  for (var i = 0u; i < 2u; i++) {
    let p = unpack_patch(patches[2u * slot + i]);
    if has_volume(p) { top = max(top, bitcast<u32>(f32(cell.z) + 0.5 + p.high.z + SLACK)); }
  }
  var index = params.root;
  for (var level = params.levels - 1u; level > 0u; level--) {
    index = child_index(nodes[index], child_bit(cell, 2u * level));
    if top > atomicLoad(&tops[index]) { atomicMax(&tops[index], top); }
  }
}
