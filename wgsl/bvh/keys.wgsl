// Gives each triangle the Morton code of its centre, 20 bits an axis. Large triangles get a 61st bit, and so a
// subtree of their own: among the small ones they would swell every box above them, and take up their resolution.
#include lib/bvh_input.wgsl
#include lib/morton.wgsl
#include lib/u64.wgsl

struct Params { count: u32, large: f32 }

var<storage, read> extremes: array<u32>; // from bvh/centers.wgsl
var<storage, read_write> low: array<u32>;
var<storage, read_write> high: array<u32>;

fn extreme(first: u32) -> vec3f {
  let ranks = vec3(extremes[first], extremes[first + 1u], extremes[first + 2u]);
  return bitcast<vec3f>(ranks ^ select(vec3(0xffffffffu), vec3(0x80000000u), ranks >= vec3(0x80000000u)));
}

#if SLENDER
var<workgroup> centers: array<vec4f, THREADS>;

// Long triangles that follow each other at one place, as around a tube, all take the first one's centre. Otherwise
// the curve would often part them, and each part would have the box of the whole.
fn shared_center(center: vec3f, size: f32, me: u32) -> vec3f {
  const most = 64u;
  centers[me] = vec4(center, 0.0);
  workgroupBarrier();
  var first = me;
  while first > 0u && me - first < most && largest(abs(centers[first - 1u].xyz - center)) < size / 8.0 { first--; }
  return select(center, centers[first].xyz, me - first < most);
}
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = thread_index(id);
  let box = box_of(input_triangle(min(index, params.count - 1u)));
  var center = (box.low + box.high) * 0.5;
#if SLENDER
  center = shared_center(center, largest(box.high - box.low), me);
#endif
  if index >= params.count { return; }
  let large = largest(box.high - box.low) > params.large;
  var share = center * 0x1p-21f + 0.5;
  if !large {
    let lowest = -extreme(3u);
    share = (center - lowest) / max(largest(extreme(0u) - lowest), 1e-20);
  }
  let cell = vec3u(clamp(share * 1048576.0, vec3(0.0), vec3(1048575.0))).zyx;
  let key = u64_shift_left(U64(interleave(cell >> vec3(10u)) | (u32(large) << 30u), 0u), 30u);
  low[index] = key.x | interleave(cell);
  high[index] = key.y;
}
