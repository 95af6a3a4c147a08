// Lists the points that the caps keep. A thread takes a few points, not a voxel, so that one full voxel cannot hold up
// the rest.
#include lib/launch.wgsl
#include lib/splits.wgsl

struct Params { most_voxels: u32 }

var<storage, read> splits: array<u32>; // each voxel's first point among those kept; past the last voxel, their number
var<storage, read> kept_starts: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read_write> point_indices: array<u32>;

const ITEMS = 4u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let first = ITEMS * thread_index(id);
  let count = splits[params.most_voxels];
  if first >= count { return; }
  var voxel = part_holding(first, params.most_voxels);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    let kept = min(first + i, count - 1u);
    voxel += u32(kept >= splits[voxel + 1u]); // no voxel is empty
    point_indices[kept] = order[kept_starts[voxel] + kept - splits[voxel]];
  }
}
