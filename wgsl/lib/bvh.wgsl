// The bounding volume hierarchy over a scene's triangles, in coordinates that lie within ±2^20. That leaves the
// products of coordinates room in float32 both for far rays and for tiny triangles.
//
// Triangles are sorted along a Morton curve, and a node covers a range of them. It holds the boxes of up to four
// children in 64 bytes, as steps of a lattice over its own box.
#include lib/pinned.wgsl

// A link is a node's index, or for a leaf LEAF plus the index of its first triangle, plus MORE for each further one.
const LEAF = 0x80000000u;
const MORE = 0x10000000u;
const LEAF_SIZE = 2u;
const NONE = 0xffffffffu;

// Marks the middle of a binary node whose triangles run the same way; see bvh/links.wgsl.
const BUNDLE = 0x80000000u;

struct Box { low: vec3f, high: vec3f }

struct Node {
  corner: vec3f,
  step: vec3f,
  // For each axis, a byte for each child.
  low: vec3u,
  high: vec3u,
  links: vec4u, // the last two may be NONE
  turn: u32,    // of the axes that all the above is in; see lib/turns.wgsl
  parent: u32,
}

// Three floats overlap in one word, where each has ten bits to itself: its exponent and two more.
fn unpack_steps(word: u32) -> vec3f { return abs(bitcast<vec3f>(vec3(word << 20u, word << 10u, word))); }

// A byte becomes a float soonest as the end of a half-precision 1024. So a node's corner is so many steps further back.
const BIAS = 1024.0;

// Returns corner + step * (BIAS + byte), for each child's byte. The bits compare like the floats unless both are
// negative, and some GPUs compare three integers at once.
fn plane_bits(bytes: u32, step: f32, corner: f32) -> vec4i {
  let even = unpack2x16float((bytes & 0x00ff00ffu) | 0x64006400u);
  let odd = unpack2x16float(((bytes >> 8u) & 0x00ff00ffu) | 0x64006400u);
  return bitcast<vec4i>(fma(vec4(even.x, odd.x, even.y, odd.y), vec4(step), vec4(corner)));
}

// Rays pass through an unseen triangle (see internal/spatial/bvh/unseen.go). The flag is the top bit of its primitive id.
struct Triangle { a: vec3f, b: vec3f, c: vec3f, geometry: u32, primitive: u32, unseen: bool }

// Boxes grow by this share of their coordinates, and by as much of a ray's origin. That covers the rounding of the
// box test and of the triangle test together, and with SLENDER that of turning.
#if SLENDER
const PADDING = 0x1p-17f;
#else
const PADDING = 0x1p-19f;
#endif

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

fn box_of(t: Triangle) -> Box {
  return Box(min(min(t.a, t.b), t.c), max(max(t.a, t.b), t.c));
}

// Zero for a triangle without area. Scaling first keeps a tiny one from underflowing.
fn unit_normal(triangle: Triangle) -> vec3f {
  let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
  let size = largest(abs(normal));
  if size < 1e-37 { return vec3(0.0); }
  return normalize(pinned3(normal / size));
}
