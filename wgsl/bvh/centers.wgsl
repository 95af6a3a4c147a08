// Finds the box around the centres of the small triangles, which bvh/keys.wgsl spreads its codes over. Atomic maxima
// gather it, first within each workgroup and then across them.
//
// As the first pass over the triangles, it also checks what internal/spatial/bvh/direct.go has taken on trust.
#include lib/bvh_input.wgsl

// Lowest and highest are the vertices that lie furthest out along each axis.
struct Params { lowest: vec3u, vertices: u32, highest: vec3u, count: u32, large: f32 }

// Below this finding, a bit for each of those six says that a triangle uses it.
const UNUSUAL = 64u;

// For each axis, the largest rank of a centre, and then of its opposite. They start as 0, which is below every rank.
var<storage, read_write> extremes: array<atomic<u32>>;
var<storage, read_write> findings: array<atomic<u32>>;
var<workgroup> our_extremes: array<atomic<u32>, 6>;
var<workgroup> our_findings: atomic<u32>;

// An integer that sorts like x.
fn rank(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  return bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u);
}

fn uses(three: vec3u, wanted: vec3u) -> u32 {
  return dot(vec3u(wanted == three.xxx) | vec3u(wanted == three.yyy) | vec3u(wanted == three.zzz), vec3(1u, 2u, 4u));
}

fn differ(a: vec3f, b: vec3f) -> bool { return any(bitcast<vec3u>(a) != bitcast<vec3u>(b)); }

// Whether three different corners lie on a line, for all that float32 can tell.
fn may_be_line(t: Triangle) -> bool {
  let ab = pinned3(t.b - t.a);
  let ac = pinned3(t.c - t.a);
  let one = ab.yzx * ac.zxy;
  return all(abs(one - ab.zxy * ac.yzx) <= 0x1p-21f * abs(one) + 1e-30) && differ(t.a, t.b) && differ(t.b, t.c) && differ(t.c, t.a);
}

fn examine(index: u32, triangle: Triangle) -> u32 {
  let three = vec3(corners[3u * index], corners[3u * index + 1u], corners[3u * index + 2u]);
  let is_unusual = any(three >= vec3(params.vertices)) || may_be_line(triangle);
  return uses(three, params.lowest) | (uses(three, params.highest) << 3u) | select(0u, UNUSUAL, is_unusual);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < 6u { atomicStore(&our_extremes[me], 0u); }
  if me == 0u { atomicStore(&our_findings, 0u); }
  workgroupBarrier();
  let index = min(thread_index(id), params.count - 1u);
  let triangle = input_triangle(index);
  let found = examine(index, triangle);
  if found != 0u { atomicOr(&our_findings, found); }
  let box = box_of(triangle);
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
  if me == 0u && atomicLoad(&our_findings) != 0u { atomicOr(&findings[0], atomicLoad(&our_findings)); }
}
