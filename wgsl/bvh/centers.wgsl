// Finds the box around the centres of the small triangles, which bvh/keys.wgsl spreads its codes over. Atomic maxima
// gather it, first within each workgroup and then across them.
#include lib/bvh_input.wgsl

struct Params { count: u32, large: f32 }

// For each axis, the largest rank of a centre, and then of its opposite. They start as 0, which is below every rank.
var<storage, read_write> extremes: array<atomic<u32>>;
var<workgroup> our_extremes: array<atomic<u32>, 6>;

// An integer that sorts like x.
fn rank(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  return bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < 6u { atomicStore(&our_extremes[me], 0u); }
  workgroupBarrier();
  let box = box_of(input_triangle(min(thread_index(id), params.count - 1u)));
  if largest(box.high - box.low) <= params.large {
    let center = (box.low + box.high) * 0.5;
    #unroll
    for (var axis = 0u; axis < 3u; axis++) {
      atomicMax(&our_extremes[axis], rank(center[axis]));
      atomicMax(&our_extremes[axis + 3u], rank(-center[axis]));
    }
  }
  workgroupBarrier();
  if me < 6u { atomicMax(&extremes[me], atomicLoad(&our_extremes[me])); }
}
