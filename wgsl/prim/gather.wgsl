// Copies row rows[i] of source to row i of gathered, one word a thread. With TAGGED, only where tags[i] is the tag.
#include lib/launch.wgsl

struct Params { words: u32, width: u32, tag: u32 }

var<storage, read> source: array<u32>;
var<storage, read> rows: array<u32>;
#if TAGGED
var<storage, read> tags: array<u32>;
#endif
var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let word = thread_index(id);
  if word >= params.words { return; }
  let i = word / params.width;
#if TAGGED
  if tags[i] != params.tag { return; }
#endif
  gathered[word] = source[rows[i] * params.width + word % params.width];
}
