// Tells each kept point its voxel.
#include lib/launch.wgsl
#include lib/splits.wgsl

struct Params { points: u32, voxels: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read_write> voxels: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = thread_index(id);
  if position >= params.points { return; }
  voxels[order[position]] = part_holding(position, params.voxels);
}
