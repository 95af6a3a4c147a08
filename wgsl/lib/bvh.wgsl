// The bounding volume hierarchy over a scene's triangles, in coordinates that lie within ±2^20. That leaves the
// products of coordinates room in float32 both for far rays and for tiny triangles.
//
// Triangles are sorted along a Morton curve. Node i covers the triangles from i to its other_end, on either side, and
// holds the boxes of both its children. Both are stored as vec4u: xyz are floats.

// A link is a node's index, or for a leaf LEAF plus the index of its first triangle, plus MORE for each further one.
#include lib/pinned.wgsl

const LEAF = 0x80000000u;
const MORE = 0x10000000u;
const LEAF_SIZE = 2u;
const NONE = 0xffffffffu;

// In vec4u. The second half of a slender mesh's node is for lib/capsules.wgsl.
#if SLENDER
const NODE_SIZE = 8u;
#else
const NODE_SIZE = 4u;
#endif

struct Box { low: vec3f, high: vec3f }

struct Node { left_box: Box, right_box: Box, left: u32, right: u32, other_end: u32 }

// Rays pass through an unseen triangle (see internal/spatial/bvh/unseen.go). The flag is the top bit of its primitive id.
struct Triangle { a: vec3f, b: vec3f, c: vec3f, geometry: u32, primitive: u32, unseen: bool }

// Boxes grow by this share of their coordinates, and by as much of a ray's origin. That covers the rounding of the
// box test and of the triangle test together.
const PADDING = 0x1p-19f;

fn largest(v: vec3f) -> f32 { return max(max(v.x, v.y), v.z); }
fn smallest(v: vec3f) -> f32 { return min(min(v.x, v.y), v.z); }
// Unlike dot, this rounds alike wherever it is used.
fn fused_dot(a: vec3f, b: vec3f) -> f32 { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }
fn squared(v: vec3f) -> f32 { return fused_dot(v, v); }

// Returns 1 for the largest component, and 0 for the others.
fn main_axis(v: vec3f) -> vec3f {
  let size = abs(v);
  let x = (size.x >= size.y) & (size.x >= size.z);
  let y = !x & (size.y >= size.z);
  return vec3f(vec3(x, y, !(x | y)));
}

fn xyz(stored: vec4u) -> vec3f { return bitcast<vec3f>(stored.xyz); }
fn with_word(v: vec3f, word: u32) -> vec4u { return vec4(bitcast<vec3u>(v), word); }

// Zero for a triangle without area. Scaling first keeps a tiny one from underflowing.
fn unit_normal(triangle: Triangle) -> vec3f {
  let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
  let size = largest(abs(normal));
  if size < 1e-37 { return vec3(0.0); }
  return normalize(pinned3(normal / size));
}
