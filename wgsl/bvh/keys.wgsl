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

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let box = box_of(input_triangle(index));
  let center = (box.low + box.high) * 0.5;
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
