// Finds the cells of chosen voxels, from where each starts among the sorted keys.
#include lib/cell_rows.wgsl

var<storage, read> totals: array<u32>; // word params.voxels_at is the number of voxels
var<storage, read> starts: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let voxel = thread_index(id);
  if voxel < totals[params.voxels_at] { write_cell(voxel, key_at(starts[voxel])); }
}
