// A point against boxes and triangles. The walk takes the nearer child first, and passes over any that is further
// than the query's least_squared.
#include lib/bvh_walk.wgsl

struct Query { point: vec3f, least_squared: f32 }

fn farthest(query: Query) -> f32 { return query.least_squared; }

fn gaps(low: u32, high: u32, step: f32, corner: f32, padding: f32) -> vec4f {
  let below = plane_bits(low, step, corner - padding);
  let above = plane_bits(high, -step, -corner - padding);
  return bitcast<vec4f>(max(max(below, above), vec4(0)));
}

fn choose(query: Query, node: Node) -> Choice {
  var point = query.point;
  var padding = 0.0;
#if SLENDER
  if node.turn != 0u {
    point = in_axes(node.turn, point);
    padding = pinned(PADDING * largest(abs(point)));
  }
#endif
  let corner = pinned3(node.corner - point);
  let x = gaps(node.low.x, node.high.x, node.step.x, corner.x, padding);
  let y = gaps(node.low.y, node.high.y, node.step.y, corner.y, padding);
  let z = gaps(node.low.z, node.high.z, node.step.z, corner.z, padding);
  let squares = fma(z, z, fma(y, y, x * x));
  return Choice(squares <= vec4(query.least_squared), squares);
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
  let to_query = pinned3(query - triangle.a); // from here on, rounding goes by the triangle's size and not by its place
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
  return nearer(best, along_edge(pinned3(query - triangle.b), triangle.c - triangle.b, vec2(1.0, 0.0), vec2(0.0, 1.0)));
}
