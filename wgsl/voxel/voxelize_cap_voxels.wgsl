// For each voxel that the cap on voxels keeps, finds where its points start and how many the cap on points keeps.
#include lib/launch.wgsl
#include lib/splits.wgsl

struct Params { most_voxels: u32, items: u32, max_points: u32 }

var<storage, read> splits: array<u32>;       // each item's first voxel among those kept
var<storage, read> first_voxels: array<u32>; // and among all
var<storage, read> starts: array<u32>;
var<storage, read_write> kept_starts: array<u32>;
var<storage, read_write> kept_sizes: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let kept = thread_index(id);
  if kept >= params.most_voxels { return; }
  if kept >= splits[params.items] {
    kept_sizes[kept] = 0u;
    return;
  }
  let item = part_holding(kept, params.items);
  let voxel = first_voxels[item] + kept - splits[item];
  kept_starts[kept] = starts[voxel];
  kept_sizes[kept] = min(starts[voxel + 1u] - starts[voxel], params.max_points);
}
