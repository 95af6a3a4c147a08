// Finds each query's distance to the nearest triangle, and with DETAILS also where on which triangle that is. The walk
// takes the nearer child first, and passes over any that is further than the best triangle so far.
#include lib/points.wgsl
#include lib/bvh_walk.wgsl

#if DETAILS
var<storage, read_write> details: array<vec4u>; // point and geometry, normal and primitive, uv
#endif

struct Query { point: vec3f, least_squared: f32 }

fn squared_gap(point: vec3f, box: Box, node: u32, side: u32) -> f32 {
  var gap = squared(point - clamp(point, box.low, box.high));
#if SLENDER
  let to_capsule = clearance(load_capsule(node, side), point);
  gap = max(gap, to_capsule * to_capsule);
#endif
  return gap;
}

fn choose(query: Query, index: u32, node: Node) -> Choice {
  let left = squared_gap(query.point, node.left_box, index, 0u);
  let right = squared_gap(query.point, node.right_box, index, 1u);
  return Choice(left <= query.least_squared, right <= query.least_squared, right < left);
}

// A point of a triangle, and its squared distance from the query.
struct Candidate { uv: vec2f, squared: f32 }

fn along_edge(to_query: vec3f, edge: vec3f, start: vec2f, end: vec2f) -> Candidate {
  let share = saturate(dot(to_query, edge) / max(squared(edge), 1e-37));
  return Candidate(mix(start, end, share), squared(to_query - share * edge));
}

fn nearer(a: Candidate, b: Candidate) -> Candidate {
  if b.squared < a.squared { return b; }
  return a;
}

// The nearest point is the query's foot on the plane if that lies inside, and otherwise on an edge. The foot on a
// sliver is too uncertain to be taken without a look at the edges.
fn nearest_on(triangle: Triangle, query: vec3f) -> Candidate {
  let ab = triangle.b - triangle.a;
  let ac = triangle.c - triangle.a;
  let to_query = query - triangle.a;
  let normal = cross(ab, ac);
  let size = largest(abs(normal));
  var best = Candidate(vec2(0.0), 3e38);
  if size > 1e-37 {
    let scaled = normal / size;
    let uv = vec2(dot(cross(to_query, ac), scaled), dot(cross(ab, to_query), scaled)) / dot(normal, scaled);
    if uv.x >= 0.0 && uv.y >= 0.0 && uv.x + uv.y <= 1.0 {
      best = Candidate(uv, squared(to_query - uv.x * ab - uv.y * ac));
      if size > 0.01 * max(squared(ab), squared(ac)) { return best; }
    }
  }
  best = nearer(best, along_edge(to_query, ab, vec2(0.0), vec2(1.0, 0.0)));
  best = nearer(best, along_edge(to_query, ac, vec2(0.0), vec2(0.0, 1.0)));
  return nearer(best, along_edge(query - triangle.b, triangle.c - triangle.b, vec2(1.0, 0.0), vec2(0.0, 1.0)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = thread_index(id);
  if !is_query(index) { return; }
  var query = Query(query_point(index), 3e38);
  var walk = start_walk(params.root, me);
#if DETAILS
  var nearest: Triangle;
  var uv: vec2f;
#endif
  while walk.link != NONE {
    for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
      let triangle = load_triangle(leaf.first);
      let candidate = nearest_on(triangle, query.point);
#if DETAILS
      let wins_tie = select(triangle.geometry < nearest.geometry, triangle.primitive < nearest.primitive, triangle.geometry == nearest.geometry);
      if select(candidate.squared < query.least_squared, wins_tie, candidate.squared == query.least_squared) {
        nearest = triangle;
        uv = candidate.uv;
      }
#endif
      query.least_squared = min(query.least_squared, candidate.squared);
    }
  }
  answers[index] = bitcast<u32>(sqrt(query.least_squared) * params.unit);
#if DETAILS
  details[3u * index] = with_word(nearest.a + uv.x * (nearest.b - nearest.a) + uv.y * (nearest.c - nearest.a), nearest.geometry);
  details[3u * index + 1u] = with_word(unit_normal(nearest), nearest.primitive);
  details[3u * index + 2u] = with_word(vec3(uv, 0.0), 0u);
#endif
}
