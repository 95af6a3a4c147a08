// A cloud's coordinates, which are float64 with the flag DOUBLE, and else float32.
#include lib/neighbor_tree.wgsl

#if DOUBLE
var<storage, read> points: array<vec2u>;

fn exact_point(row: u32) -> Exact {
  return Exact(points[3u * row], points[3u * row + 1u], points[3u * row + 2u]);
}
#else
var<storage, read> points: array<u32>;

fn exact_point(row: u32) -> Exact {
  return Exact(ieee_from_f32(points[3u * row]), ieee_from_f32(points[3u * row + 1u]), ieee_from_f32(points[3u * row + 2u]));
}
#endif
