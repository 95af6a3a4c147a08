// Finds where each octant of a tile starts among a level's cells. A ninth thread finds where the last one ends.
#include lib/keys.wgsl

// The codes in an octant are the tile's prefix, the octant's number, and then so many bits.
struct Params { prefix: vec2u, octant_bits: u32, cells: u32, first_slot: u32 }

var<storage, read_write> found: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let octant = thread_index(id);
  if octant > 8u { return; }
  let lowest = u64_shift_left(u64_multiply_add(params.prefix, 8u, octant), params.octant_bits);
  var start = 0u;
  var end = params.cells;
  while start < end {
    let middle = (start + end) / 2u;
    if u64_less(key_of(middle), lowest) { start = middle + 1u; } else { end = middle; }
  }
  found[params.first_slot + octant] = start;
}
