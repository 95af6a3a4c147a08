// Copies one word of each listed row, as a key to sort by.
#include lib/launch.wgsl

struct Params { points: u32, width: u32, word: u32 }

var<storage, read> order: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> keys: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = thread_index(id);
  if position >= params.points { return; }
  keys[position] = values[order[position] * params.width + params.word];
}
