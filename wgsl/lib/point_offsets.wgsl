// Offsets between points. They are taken in the cloud's own coordinates, so float32 holds them anywhere on a map.
#include lib/neighbor_points.wgsl

fn offset_between(start: Exact, end: Exact) -> vec3f {
  return vec3(f64_to_f32(f64_sub(end.x, start.x)), f64_to_f32(f64_sub(end.y, start.y)), f64_to_f32(f64_sub(end.z, start.z)));
}

fn largest_part(v: vec3f) -> f32 { return max(max(abs(v.x), abs(v.y)), abs(v.z)); }

// Zero for a vector that has no length to speak of. Scaling first keeps the squares within float32.
fn direction_of(v: vec3f) -> vec3f {
  if largest_part(v) < 1e-30 { return vec3(0.0); }
  return normalize(pinned3(v / largest_part(v)));
}
