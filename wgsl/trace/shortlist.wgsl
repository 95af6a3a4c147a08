// Lists, for each query, every triangle that may be the nearest for all that float32 can tell. A first walk finds a
// distance within which some triangle surely lies, and a second lists those that are not surely beyond it.
#include lib/points.wgsl
#include lib/nearest.wgsl

// A list is its length, and then as many of its triangles as fit.
const SHORTLIST = 16u;

var<storage, read> splits: array<u32>; // each geometry's first triangle
var<storage, read_write> shortlists: array<u32>;

// Returns the least and the most that the true distance to a triangle can be.
//
// What nearest_on measures to is a point of the triangle, but for rounding. It may lie to one side of the true foot,
// the further the thinner the triangle is, but then an edge is within the triangle's width.
fn distance_range(triangle: Triangle, query: vec3f) -> vec2f {
  let found = nearest_on(triangle, query).squared;
  let ab = triangle.b - triangle.a;
  let ac = triangle.c - triangle.a;
  let edge = max(sqrt(max(squared(ab), squared(ac))), 1e-18);
  let rounding = 0x1p-20f * (sqrt(found) + 2.0 * edge) + 0x1p-24f;
  let width = max(2.0 * largest(abs(cross(ab, ac))) / edge, 0x1p-20f * edge);
  let aside = 2.0 * rounding * (edge / width);
  let least = max(sqrt(max(found - aside * aside, 0.0)), sqrt(found) - width);
  return vec2(least - rounding, sqrt(found) + rounding);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = query_at(thread_index(id));
  if !is_query(index) { return; }
  var query = Query(query_point(index), 3e38);
  var within = 1e19;
  var listed = 0u;
  for (var walks = 0u; walks < 2u; walks++) {
    var walk = start_walk(params.root, me);
    while walk.link != NONE && listed < SHORTLIST {
      for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
        let triangle = load_triangle(leaf.first);
        let range = distance_range(triangle, query.point);
        if walks == 0u {
          within = min(within, range.y);
          query.least_squared = within * within;
        } else if range.x <= within {
          listed++;
          if listed < SHORTLIST { shortlists[SHORTLIST * index + listed] = splits[triangle.geometry] + triangle.primitive; }
        }
      }
    }
  }
  shortlists[SHORTLIST * index] = listed;
}
