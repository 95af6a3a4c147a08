// A ray against a node's boxes.
#include lib/bvh_walk.wgsl

// The direction's largest component is ±1, and t counts in its lengths.
struct Ray { origin: vec3f, direction: vec3f, t_near: f32, t_far: f32 }

// The ray for boxes, which grow by the padding. It starts so far back that its window has no negative t.
struct Query { ray: Ray, padding: f32, slopes: Slopes }

// A plane's t is its coordinate times the inverse, plus early on the near side of a box or late on the far side.
struct Slopes { inverse: vec3f, early: vec3f, late: vec3f }

fn slopes_of(origin: vec3f, direction: vec3f, padding: f32) -> Slopes {
  let inverse = 1.0 / select(direction, vec3(1e-22), abs(direction) < vec3(1e-22));
  return Slopes(inverse, fma(-origin, inverse, -padding * abs(inverse)), fma(-origin, inverse, padding * abs(inverse)));
}

// The margin is added to the padding.
fn query_of(ray: Ray, margin: f32) -> Query {
  var moved = ray;
  var reach = largest(abs(ray.origin));
  if ray.t_near < 0.0 {
    let back = min(-ray.t_near, reach + 0x1p21f);
    moved = Ray(fma(vec3(-back), ray.direction, ray.origin), ray.direction, 0.0, ray.t_far + back);
    reach += back;
  }
  let padding = fma(PADDING, reach, margin);
  return Query(moved, padding, slopes_of(moved.origin, moved.direction, padding));
}

fn choose(query: Query, node: Node) -> Choice {
#if SLENDER
  let slopes = slopes_of(in_axes(node.turn, query.ray.origin), in_axes(node.turn, query.ray.direction), query.padding);
#else
  let slopes = query.slopes;
#endif
  let step = node.step * slopes.inverse;
  let early = fma(node.corner, slopes.inverse, slopes.early);
  let late = fma(node.corner, slopes.inverse, slopes.late);
  let near = select(node.low, node.high, slopes.inverse < vec3(0.0));
  let far = select(node.high, node.low, slopes.inverse < vec3(0.0));
  let window = bitcast<vec2i>(vec2(query.ray.t_near, query.ray.t_far));
  let enters = max(max(max(
    plane_bits(near.x, step.x, early.x), plane_bits(near.y, step.y, early.y)), plane_bits(near.z, step.z, early.z)), window.xxxx);
  let leaves = min(min(min(
    plane_bits(far.x, step.x, late.x), plane_bits(far.y, step.y, late.y)), plane_bits(far.z, step.z, late.z)), window.yyyy);
  return Choice(enters <= leaves, bitcast<vec4f>(enters));
}

fn farthest(query: Query) -> f32 { return query.ray.t_far; }
