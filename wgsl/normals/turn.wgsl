// Turns each guide to the side that the vote gave its patch.
#include lib/guides.wgsl

struct Params { count: u32 }

var<storage, read> labels: array<u32>;
var<storage, read> turns: array<u32>;
var<storage, read_write> guides: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let label = labels[row];
  var guide = guide_of(guides[row]);
  guide.normal *= side_of(label ^ turns[label / 2u]);
  guides[row] = record_of(guide);
}
