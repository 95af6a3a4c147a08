// Finds each kept point's position in the sorted order. There is a thread a point, not a voxel, so that one full
// voxel cannot hold up the rest.
#include lib/launch.wgsl
#include lib/splits.wgsl

struct Params { points: u32, voxels: u32 }

var<storage, read> splits: array<u32>; // each voxel's first point among those kept
var<storage, read> kept_starts: array<u32>;
var<storage, read_write> positions: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let kept = thread_index(id);
  if kept >= params.points { return; }
  let voxel = part_holding(kept, params.voxels);
  positions[kept] = kept_starts[voxel] + kept - splits[voxel];
}
