// Gives each voxel its Morton code, with x in the lowest bit.
#include lib/launch.wgsl
#include lib/morton.wgsl
#include lib/u64.wgsl

struct Params { first_cell: vec3i, voxels: u32 }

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
  let key = U64(interleave(cell), 0u) | u64_shift_left(U64(interleave(cell >> vec3(10u)), 0u), 30u);
  low[voxel] = key.x;
#if WIDE
  high[voxel] = key.y;
#endif
}
