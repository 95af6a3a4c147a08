// Order lists the points by voxel, then label, then row. The first point with a label in a voxel gets the number of
// points that share both, and the others get 0.
#include lib/launch.wgsl

struct Params { points: u32, width: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> voxels: array<u32>;
var<storage, read> labels: array<u32>;
var<storage, read_write> votes: array<u32>;

fn same_label(a: u32, b: u32) -> bool {
  for (var word = 0u; word < params.width; word++) {
    if labels[a * params.width + word] != labels[b * params.width + word] { return false; }
  }
  return true;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = thread_index(id);
  if position >= params.points { return; }
  let row = order[position];
  let voxel = voxels[row];
  if position > splits[voxel] && same_label(row, order[position - 1u]) {
    votes[row] = 0u;
    return;
  }
  var last = position;
  var end = splits[voxel + 1u];
  while end - last > 1u {
    let middle = last + (end - last) / 2u;
    if same_label(row, order[middle]) { last = middle; } else { end = middle; }
  }
  votes[row] = end - position;
}
