// Finds each batch item's first voxel, and how many of its voxels the cap keeps. Voxels are in order of item, so the
// first is the first whose points lie at or after the item's start. Thread `items` writes only the end.
#include lib/launch.wgsl

struct Params { items: u32, voxels: u32, max_voxels: u32 }

var<storage, read> row_splits: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read_write> first_voxels: array<u32>;
var<storage, read_write> kept: array<u32>;

fn first_voxel(item: u32) -> u32 {
  let first_point = row_splits[item];
  // The search is a long chain of loads, and a batch of one item never needs it.
  if first_point == 0u { return 0u; }
  if first_point == row_splits[params.items] { return params.voxels; }
  var low = 0u;
  var high = params.voxels;
  while low < high {
    let middle = low + (high - low) / 2u;
    if order[starts[middle]] < first_point { low = middle + 1u; } else { high = middle; }
  }
  return low;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let item = thread_index(id);
  if item > params.items { return; }
  let first = first_voxel(item);
  first_voxels[item] = first;
  if item < params.items { kept[item] = min(first_voxel(item + 1u) - first, params.max_voxels); }
}
