// Sorts each ray's listed hits by t, geometry and primitive, one thread a ray. A heap sort needs no extra memory, and
// stays quick for a ray with thousands of hits.
#include lib/launch.wgsl

struct Params { rays: u32 }

var<storage, read> splits: array<u32>;
var<storage, read_write> listed: array<vec4u>;
var<storage, read_write> listed_uvs: array<vec2f>;

fn in_order(i: u32, j: u32) -> bool {
  let a = listed[i];
  let b = listed[j];
  return select(bitcast<f32>(a.x) < bitcast<f32>(b.x), select(a.y < b.y, a.z < b.z, a.y == b.y), bitcast<f32>(a.x) == bitcast<f32>(b.x));
}

fn swap(i: u32, j: u32) {
  let hit = listed[i];
  let uv = listed_uvs[i];
  listed[i] = listed[j];
  listed_uvs[i] = listed_uvs[j];
  listed[j] = hit;
  listed_uvs[j] = uv;
}

fn sift_down(first: u32, top: u32, count: u32) {
  var parent = top;
  for (var child = 2u * top + 1u; child < count; child = 2u * child + 1u) {
    if child + 1u < count && in_order(first + child, first + child + 1u) { child++; }
    if !in_order(first + parent, first + child) { break; }
    swap(first + parent, first + child);
    parent = child;
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = thread_index(id);
  if ray >= params.rays { return; }
  let first = splits[ray];
  let count = splits[ray + 1u] - first;
  for (var top = count / 2u; top > 0u; top--) {
    sift_down(first, top - 1u, count);
  }
  for (var left = count; left > 1u; left--) {
    swap(first, first + left - 1u);
    sift_down(first, 0u, left - 1u);
  }
}
