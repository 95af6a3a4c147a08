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
  let reach = largest(abs(ray.origin));
  let back = clamp(-ray.t_near, 0.0, reach + 0x1p21f);
  let origin = fma(vec3(-back), ray.direction, ray.origin);
  let padding = fma(PADDING, reach + back, margin);
  return Query(Ray(origin, ray.direction, ray.t_near + back, ray.t_far + back), padding, slopes_of(origin, ray.direction, padding));
}

// Bits compare like the floats unless both are negative, and some GPUs compare three integers at once.
fn times(bytes: u32, step: f32, corner: f32) -> vec4i { return bitcast<vec4i>(planes(bytes, step, corner)); }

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
  let enters = max(max(max(times(near.x, step.x, early.x), times(near.y, step.y, early.y)), times(near.z, step.z, early.z)), window.xxxx);
  let leaves = min(min(min(times(far.x, step.x, late.x), times(far.y, step.y, late.y)), times(far.z, step.z, late.z)), window.yyyy);
  return Choice(enters <= leaves, bitcast<vec4f>(enters));
}
