// Offsets between points. They are taken in the cloud's own coordinates, so float32 holds them anywhere on a map.
#include lib/neighbor_points.wgsl

fn offset_between(start: Exact, end: Exact) -> vec3f {
  return vec3(f64_to_f32(f64_sub(end.x, start.x)), f64_to_f32(f64_sub(end.y, start.y)), f64_to_f32(f64_sub(end.z, start.z)));
}

fn largest_part(v: vec3f) -> f32 { return max(max(abs(v.x), abs(v.y)), abs(v.z)); }
