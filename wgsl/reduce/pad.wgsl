// Lays out the rows of each voxel's first points in a fixed number of slots, one word a thread, with zeros after them.
#include lib/launch.wgsl

struct Params { words: u32, voxels: u32, slots: u32, width: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> padded: array<u32>;
var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index < params.voxels { counts[index] = min(splits[index + 1u] - splits[index], params.slots); }
  if index >= params.words { return; }
  let slot = index / params.width;
  let voxel = slot / params.slots;
  let position = splits[voxel] + slot % params.slots;
  var word = 0u;
  if position < splits[voxel + 1u] { word = values[order[position] * params.width + index % params.width]; }
  padded[index] = word;
}
