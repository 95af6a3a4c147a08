// The bounding volume hierarchy over a scene's triangles, in coordinates that lie within ±2^20. That leaves the
// products of coordinates room in float32 both for far rays and for tiny triangles.
//
// Triangles are sorted along a Morton curve, and each is a leaf. Node i covers the triangles from i to its
// other_end, on either side, and holds the boxes of both its children. Both are stored as vec4u: xyz are floats.

// A link is a node's index, or LEAF plus a triangle's.
const LEAF = 0x80000000u;
const NONE = 0xffffffffu;

struct Box { low: vec3f, high: vec3f }

struct Node { left_box: Box, right_box: Box, left: u32, right: u32, parent: u32, other_end: u32 }

// Rays pass through an unseen triangle (see internal/bvh/unseen.go). The flag is the top bit of its primitive id.
struct Triangle { a: vec3f, b: vec3f, c: vec3f, geometry: u32, primitive: u32, parent: u32, unseen: bool }

// Boxes grow by this share of their coordinates, and by as much of a ray's origin. That covers the rounding of the
// box test and of the triangle test together.
const PADDING = 0x1p-19f;

fn largest(v: vec3f) -> f32 { return max(max(v.x, v.y), v.z); }
fn smallest(v: vec3f) -> f32 { return min(min(v.x, v.y), v.z); }

fn xyz(stored: vec4u) -> vec3f { return bitcast<vec3f>(stored.xyz); }
fn with_word(v: vec3f, word: u32) -> vec4u { return vec4(bitcast<vec3u>(v), word); }

// Zero for a triangle without area. Scaling first keeps a tiny one from underflowing.
fn unit_normal(triangle: Triangle) -> vec3f {
  let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
  let size = largest(abs(normal));
  if size < 1e-37 { return vec3(0.0); }
  return normalize(normal / size);
}
