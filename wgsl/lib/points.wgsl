// A batch of query points, in the hierarchy's coordinates. The host turns every unusable point into NaNs.
#include lib/launch.wgsl

struct Params { count: u32, root: u32, samples: u32, items: u32, unit: f32 }

var<storage, read> points: array<u32>;

fn is_query(index: u32) -> bool {
  return index < params.count && (points[3u * index] & 0x7f800000u) != 0x7f800000u;
}

fn query_point(index: u32) -> vec3f {
  return bitcast<vec3f>(vec3(points[3u * index], points[3u * index + 1u], points[3u * index + 2u]));
}
