// A box around a long thin triangle is nearly empty unless that runs along an axis. So with SLENDER, each child of a
// node has a second bound: its sleeve, which is all that lies within a radius of a line segment.
#include lib/bvh.wgsl

// This share of the coordinates covers the rounding of a sleeve, of its test and of the triangle test together.
const SLACK = 2.0 * PADDING;

// The axis has length 1.
struct Sleeve { start: vec3f, radius: f32, axis: vec3f, length: f32 }

fn sleeve_index(node: u32, side: u32) -> u32 { return NODE_SIZE * node + 4u + 2u * side; }

fn padded_radius(sleeve: Sleeve, query: vec3f) -> f32 {
  return fma(SLACK, largest(abs(query)) + largest(abs(sleeve.start)) + sleeve.length + sleeve.radius, sleeve.radius);
}

fn fused_cross(a: vec3f, b: vec3f) -> vec3f { return fma(a.yzx, b.zxy, -a.zxy * b.yzx); }

// Narrows a range of t to where a ray is in a square tube around a sleeve, two of whose walls run along the ray.
fn cross_sleeve(sleeve: Sleeve, origin: vec3f, direction: vec3f, range: vec2f) -> vec2f {
  let way = origin - sleeve.start;
  let across = fused_cross(direction, sleeve.axis);
  let radius = padded_radius(sleeve, origin);
  let slowness = inverseSqrt(max(squared(across), 1e-30)); // the t in which the ray gets 1 nearer to the axis
  let to_axis = fused_dot(way, fused_cross(across, sleeve.axis)) * slowness;
  let inside = fma(vec2(to_axis), vec2(slowness), vec2(-radius, radius) * slowness);
  // Rounding moves `across` by a fixed amount however short it is, so here the padding must not shrink with it.
  let passes_by = (abs(dot(way, across)) - (radius - sleeve.radius)) * slowness > sleeve.radius;
  return vec2(max(range.x, inside.x), select(min(range.y, inside.y), -3e38, passes_by));
}

// Returns a distance within which a sleeve holds nothing.
fn clearance(sleeve: Sleeve, point: vec3f) -> f32 {
  let way = point - sleeve.start;
  let along = clamp(fused_dot(way, sleeve.axis), 0.0, sleeve.length);
  return max(sqrt(squared(fma(vec3(-along), sleeve.axis, way))) - padded_radius(sleeve, point), 0.0);
}
