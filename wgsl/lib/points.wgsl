// A batch of query points, in the hierarchy's coordinates.
#include lib/launch.wgsl

struct Params { count: u32, root: u32, samples: u32, items: u32, unit: f32, is_ordered: u32, turn: u32 }

var<storage, read> points: array<u32>;
var<storage, read> order: array<u32>; // by trace/point_keys.wgsl, if the batch is ordered

// A point further out, or not finite, gets no answer.
const POINT_REACH = 1e18f;

// Returns the query at a place in the order. Past the end, that is none.
fn query_at(place: u32) -> u32 {
  if params.is_ordered == 0u || place >= params.count { return place; }
  return order[place];
}

fn point_bits(index: u32) -> vec3u {
  return vec3(points[3u * index], points[3u * index + 1u], points[3u * index + 2u]);
}

fn is_query(index: u32) -> bool {
  return index < params.count && all((point_bits(index) & vec3(0x7fffffffu)) <= vec3(bitcast<u32>(POINT_REACH)));
}

fn query_point(index: u32) -> vec3f {
  return bitcast<vec3f>(point_bits(index));
}
