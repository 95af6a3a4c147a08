// Does arithmetic that comes out otherwise if a compiler regroups, distributes or fuses it through a pinned value.
#include lib/launch.wgsl
#include lib/pinned.wgsl

struct Params { count: u32 }

var<storage, read> operands: array<vec4f>;
var<storage, read_write> answers: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let v = operands[i];
  let regrouped = pinned(v.x - v.y) - v.z;
  let distributed = pinned2(v.xy - v.yx) * v.z;
  let fused = pinned3(v.xyz * v.zzz) - v.w;
  answers[i] = vec4(regrouped, distributed.x, fused.x, fused.y);
}
