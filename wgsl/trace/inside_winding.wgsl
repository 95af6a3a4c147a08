// Flips the sign of each query that the open meshes wind around more than half a time, either way round. Near
// triangles add their exact solid angle, and a far node adds that of its dipole (Barill, Dickson, Schmidt, Levin and
// Jacobson, "Fast Winding Numbers for Soups and Clouds", 2018).
#include lib/points.wgsl
#include lib/bvh_walk.wgsl

var<storage, read> dipoles: array<vec4f>;
var<storage, read> by_winding: array<u32>;

alias Query = vec3f;

var<private> solid_angle: f32;

// A node that is far is never climbed back into, so its dipole is added once.
fn choose(query: Query, index: u32, node: Node) -> Choice {
  let center = dipoles[2u * index];
  let offset = center.xyz - query;
  let near = squared(offset) <= center.w;
  if !near {
    let inverse = inverseSqrt(max(squared(offset), 1e-36));
    solid_angle += dot(offset * inverse, dipoles[2u * index + 1u].xyz) * inverse * inverse;
  }
  return Choice(near, near, false);
}

fn towards(offset: vec3f) -> vec3f {
  return offset * inverseSqrt(max(squared(offset), 1e-36));
}

// Van Oosterom and Strackee's formula.
fn angle_of(triangle: Triangle, query: vec3f) -> f32 {
  let a = towards(triangle.a - query);
  let b = towards(triangle.b - query);
  let c = towards(triangle.c - query);
  let volume = dot(a, cross(b - a, c - a));
  if volume == 0.0 { return 0.0; }
  return 2.0 * atan2(volume, 1.0 + dot(a, b) + dot(b, c) + dot(c, a));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = thread_index(id);
  if !is_query(index) { return; }
  let query = query_point(index);
  var walk = start_walk(params.root, me);
  while walk.link != NONE {
    for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
      let triangle = load_triangle(leaf.first);
      if by_winding[triangle.geometry] == 1u { solid_angle += angle_of(triangle, query); }
    }
  }
  if abs(solid_angle) > 6.2831853 { flip_sign(index); }
}
