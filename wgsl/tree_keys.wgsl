// Gives each voxel its path from the root as a key, six bits a level. Sorting by it puts siblings side by side.
#include lib/launch.wgsl
#include lib/tree.wgsl
#include lib/u64.wgsl

struct Params { first_cell: vec3i, voxels: u32, levels: u32 }

var<storage, read> cells: array<i32>;
var<storage, read_write> low: array<u32>;
#if WIDE
var<storage, read_write> high: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let voxel = thread_index(id);
  if voxel >= params.voxels { return; }
  let cell = vec3u(vec3(cells[3u * voxel], cells[3u * voxel + 1u], cells[3u * voxel + 2u]) - params.first_cell);
  var key = U64(0u);
  for (var level = 0u; level < params.levels; level++) {
    key |= u64_shift_left(U64(child_bit(cell, 2u * level), 0u), 6u * level);
  }
  low[voxel] = key.x;
#if WIDE
  high[voxel] = key.y;
#endif
}
