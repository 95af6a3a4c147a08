// A ray against a node's boxes.
#include lib/bvh_walk.wgsl

// The direction's largest component is ±1, and t counts in its lengths.
struct Ray { origin: vec3f, direction: vec3f, t_near: f32, t_far: f32 }

// A ray made ready for boxes, which grow by the padding.
struct Query { ray: Ray, inverse: vec3f, padding: f32 }

fn inverse_of(direction: vec3f) -> vec3f {
  return pinned3(1.0 / select(direction, vec3(1e-22), abs(direction) < vec3(1e-22)));
}

fn query_of(ray: Ray) -> Query {
  return Query(ray, inverse_of(ray.direction), pinned(PADDING * largest(abs(ray.origin))));
}

fn choose(query: Query, node: Node) -> Choice {
  var origin = query.ray.origin;
  var inverse = query.inverse;
#if SLENDER
  if node.turn != 0u {
    origin = in_axes(node.turn, origin);
    inverse = inverse_of(in_axes(node.turn, query.ray.direction));
  }
#endif
  // The lattice in units of t, shifted by the padding.
  let step = node.step * inverse;
  let corner = (node.corner - origin) * inverse;
  let early = fma(abs(inverse), vec3(-query.padding), corner);
  let late = fma(abs(inverse), vec3(query.padding), corner);
  let near = select(node.low, node.high, inverse < vec3(0.0));
  let far = select(node.high, node.low, inverse < vec3(0.0));
  let enters = max(max(planes(near.x, step.x, early.x), planes(near.y, step.y, early.y)), max(planes(near.z, step.z, early.z), vec4(query.ray.t_near)));
  let leaves = min(min(planes(far.x, step.x, late.x), planes(far.y, step.y, late.y)), min(planes(far.z, step.z, late.z), vec4(query.ray.t_far)));
  return Choice(enters <= leaves, enters);
}
