// Finds each batch item's first voxel, and how many of its voxels the cap keeps. Voxels are in order of item, so the
// first is the first whose points lie at or after the item's start. Thread `items` writes the end.
#include lib/launch.wgsl

struct Params { items: u32, max_voxels: u32 }

var<storage, read> totals: array<u32>; // word 1 is the number of voxels
var<storage, read> row_splits: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read_write> first_voxels: array<u32>;
var<storage, read_write> kept: array<u32>;

// Searches for two items side by side, since a search is a long chain of loads.
fn first_voxels_from(first_points: vec2u) -> vec2u {
  let voxels = vec2(totals[1]);
  var low = select(vec2(0u), voxels, first_points == vec2(row_splits[params.items]));
  var high = select(voxels, low, first_points == vec2(0u));
  while any(low < high) {
    let middle = low + (high - low) / 2u;
    let before = (vec2(order[starts[middle.x]], order[starts[middle.y]]) < first_points) & (low < high);
    high = select(middle, high, before);
    low = select(low, middle + 1u, before);
  }
  return low;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let item = thread_index(id);
  if item > params.items { return; }
  var first = vec2(item * totals[1], totals[1]);
  if params.items != 1u { first = first_voxels_from(vec2(row_splits[item], row_splits[min(item + 1u, params.items)])); }
  first_voxels[item] = first.x;
  kept[item] = min(first.y - first.x, params.max_voxels);
}
