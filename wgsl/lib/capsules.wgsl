// A box around a long thin triangle is nearly empty unless that runs along an axis. So with SLENDER, each child of a
// node has a second bound: its capsule, which is all that lies within a radius of a line segment.
#include lib/bvh.wgsl

// This share of the coordinates covers the rounding of a capsule, of its test and of the triangle test together.
const SLACK = 2.0 * PADDING;

// The axis has length 1.
struct Capsule { start: vec3f, radius: f32, axis: vec3f, length: f32 }

fn capsule_index(node: u32, side: u32) -> u32 { return NODE_SIZE * node + 4u + 2u * side; }

fn padded_radius(capsule: Capsule, query: vec3f) -> f32 {
  return fma(SLACK, largest(abs(query)) + largest(abs(capsule.start)) + capsule.length + capsule.radius, capsule.radius);
}

fn fused_cross(a: vec3f, b: vec3f) -> vec3f { return fma(a.yzx, b.zxy, -a.zxy * b.yzx); }

// Narrows a range of t to where a ray is in a square tube around a capsule, two of whose walls run along the ray.
fn cross_capsule(capsule: Capsule, origin: vec3f, direction: vec3f, range: vec2f) -> vec2f {
  let way = origin - capsule.start;
  let across = fused_cross(direction, capsule.axis);
  let radius = padded_radius(capsule, origin);
  let slowness = inverseSqrt(max(squared(across), 1e-30)); // the t in which the ray gets 1 nearer to the axis
  let to_axis = fused_dot(way, fused_cross(across, capsule.axis)) * slowness;
  let inside = fma(vec2(to_axis), vec2(slowness), vec2(-radius, radius) * slowness);
  // Rounding moves `across` by a fixed amount however short it is, so here the padding must not shrink with it.
  let passes_by = (abs(dot(way, across)) - (radius - capsule.radius)) * slowness > capsule.radius;
  return vec2(max(range.x, inside.x), select(min(range.y, inside.y), -3e38, passes_by));
}

// Returns a distance within which a capsule holds nothing.
fn clearance(capsule: Capsule, point: vec3f) -> f32 {
  let way = point - capsule.start;
  let along = clamp(fused_dot(way, capsule.axis), 0.0, capsule.length);
  return max(sqrt(squared(fma(vec3(-along), capsule.axis, way))) - padded_radius(capsule, point), 0.0);
}
