// Sets every word of an array, four a thread. Buffers are padded to whole vectors.
#include lib/launch.wgsl

struct Params { vectors: u32, word: u32 }

var<storage, read_write> filled: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i < params.vectors { filled[i] = vec4(params.word); }
}
