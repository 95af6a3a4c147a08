// Adds the points' colours to their voxels' sums. A thread takes a fixed stretch of the sorted points, whatever
// voxels it crosses, so that one full voxel cannot hold up the rest.
#include lib/launch.wgsl
#include lib/splits.wgsl
#include lib/color_sums.wgsl

struct Params { points: u32, voxels: u32, mode: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> colors: array<u32>;
var<storage, read_write> sums: array<atomic<u32>>;

const ITEMS = 16u;

// Clamps to [0, 1] by the bits; NaN counts as 0.
fn clamp_bits(bits: vec3u) -> vec3u {
  return select(min(bits, vec3(0x3f800000u)), vec3(0u), bits > vec3(0x7f800000u));
}

fn keeps_extreme() -> bool { return params.mode == COLOR_MIN || params.mode == COLOR_MAX; }

fn add_to_sum(channel: u32, value: u32) {
  if keeps_extreme() {
    atomicMax(&sums[2u * channel], value);
  } else if atomicAdd(&sums[2u * channel], value) + value < value {
    atomicAdd(&sums[2u * channel + 1u], 1u);
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var position = thread_index(id) * ITEMS;
  let end = min(position + ITEMS, params.points);
  for (var voxel = part_holding(position, params.voxels); position < end; voxel++) {
    var sum = vec3(0u);
    for (let stop = min(end, splits[voxel + 1u]); position < stop; position++) {
      let at = 3u * order[position];
      let bits = clamp_bits(vec3(colors[at], colors[at + 1u], colors[at + 2u]));
      if keeps_extreme() {
        sum = max(sum, select(bits, ~bits, params.mode == COLOR_MIN));
      } else {
        sum += vec3u(bitcast<vec3f>(bits) * COLOR_SCALE);
      }
    }
    add_to_sum(3u * voxel, sum.x);
    add_to_sum(3u * voxel + 1u, sum.y);
    add_to_sum(3u * voxel + 2u, sum.z);
  }
}
