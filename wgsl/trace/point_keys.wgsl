// Gives each query the Morton code of its place, in a cube twice as wide as the hierarchy can be.
#include lib/points.wgsl
#include lib/morton.wgsl

var<storage, read_write> keys: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  var cell = vec3(0u);
  if is_query(index) { cell = vec3u(clamp(query_point(index) * 0x1p-12f + 512.0, vec3(0.0), vec3(1023.0))); }
  keys[index] = interleave(cell);
}
