// Marks the rows that have no label or, with the flag FIRSTS, those that are their own.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> labels: array<u32>;
var<storage, read_write> marks: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
#if FIRSTS
  marks[row] = u32(labels[row] == row);
#else
  marks[row] = u32(i32(labels[row]) == -1);
#endif
}
