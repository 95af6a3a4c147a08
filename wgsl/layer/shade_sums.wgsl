// Adds the points' shades to their voxels' sums, leaving out those of 0. A thread takes a fixed stretch of the sorted
// points, whatever voxels it crosses. The sums are integers, so the order of threads cannot change them.
#include lib/launch.wgsl
#include lib/splits.wgsl

struct Params { points: u32, voxels: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> shades: array<u32>;
// For each voxel: the low and the high word of the sum, and the number of its terms.
var<storage, read_write> sums: array<atomic<u32>>;

const ITEMS = 16u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var position = thread_index(id) * ITEMS;
  let end = min(position + ITEMS, params.points);
  for (var voxel = part_holding(position, params.voxels); position < end; voxel++) {
    var sum = 0u;
    var terms = 0u;
    for (let stop = min(end, splits[voxel + 1u]); position < stop; position++) {
      let shade = shades[order[position]];
      sum += shade;
      terms += min(shade, 1u);
    }
    if atomicAdd(&sums[3u * voxel], sum) + sum < sum { atomicAdd(&sums[3u * voxel + 1u], 1u); }
    atomicAdd(&sums[3u * voxel + 2u], terms);
  }
}
