// Flips the sign of each query whose whole turns and winding number come to more than a half, either way round. Near
// triangles add their exact solid angle, and a far node adds that of its dipole (Barill, Dickson, Schmidt, Levin and
// Jacobson, "Fast Winding Numbers for Soups and Clouds", 2018).
//
// A query that rounding could put on either side is left to the host: its turns come back doubled, and odd.
#include lib/points.wgsl
#include lib/distances.wgsl
#include lib/bvh.wgsl

// Three for each windingItem of internal/spatial/bvh/winding.go.
var<storage, read> items: array<vec4u>;
var<storage, read_write> turns: array<i32>;

const FULL_ANGLE = 12.566371;

fn towards(offset: vec3f) -> vec3f {
  return offset * inverseSqrt(max(squared(offset), 1e-36));
}

// Returns a solid angle by Van Oosterom and Strackee's formula, and a bound on its error.
fn triangle_angle(to_a: vec3f, to_b: vec3f, to_c: vec3f) -> vec2f {
  const rounding = 0x1p-19f;
  let a = towards(to_a);
  let b = towards(to_b);
  let c = towards(to_c);
  let volume = dot(a, cross(b - a, c - a));
  let cosines = 1.0 + dot(a, b) + dot(b, c) + dot(c, a);
  let is_on_it = abs(volume) <= rounding && cosines <= rounding;
  if is_on_it || min(min(squared(to_a), squared(to_b)), squared(to_c)) < 1e-30 { return vec2(0.0, FULL_ANGLE); }
  let angle = 2.0 * atan2(volume, select(cosines, 1e-20, cosines == 0.0));
  // WGSL promises no more of atan2 than 4096 ulp.
  return vec2(angle, 0x1p-11f * abs(angle) + 2.0 * rounding / max(abs(volume), abs(cosines)));
}

fn dipole_angle(offset: vec3f, area_normal: vec3f) -> vec2f {
  let inverse = inverseSqrt(max(squared(offset), 1e-36));
  return vec2(dot(offset * inverse, area_normal), 0x1p-18f * largest(abs(area_normal))) * inverse * inverse;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = query_at(thread_index(id));
  if index >= params.count { return; }
  let whole = turns[index];
  turns[index] = 0;
  if !is_query(index) { return; }
  let query = query_point(index);
  var angle = vec2(FULL_ANGLE * f32(whole), 0.0); // and its error
  for (var item = 0u; item < params.items; ) {
    let a = items[3u * item];
    let b = items[3u * item + 1u];
    let offset = xyz(a) - query;
    if a.w == 0u {
      angle += triangle_angle(offset, xyz(b) - query, xyz(items[3u * item + 2u]) - query);
      item++;
    } else if largest(abs(offset)) > bitcast<f32>(b.w) { // which every device decides alike, as nothing can be fused
      angle += dipole_angle(offset, xyz(b));
      item = a.w;
    } else {
      item++;
    }
    angle.y += 0x1p-23f * abs(angle.x);
  }
  let excess = abs(angle.x) - FULL_ANGLE / 2.0;
  if abs(excess) <= angle.y {
    turns[index] = 2 * whole + 1;
  } else if excess > 0.0 {
    flip_sign(index);
  }
}
