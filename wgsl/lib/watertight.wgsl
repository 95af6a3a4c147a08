// A ray against triangles, with no cracks between triangles.
//
// Each vertex is sheared into a plane in which the ray is the point (0, 0), by arithmetic that depends on nothing but
// the vertex and the ray (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013). Which side of an edge
// that point lies on is then decided exactly, in integers if floats cannot tell. The shear is pinned at both ends, so a
// vertex lands in one place whichever corner of a triangle it is.
#include lib/bvh_ray.wgsl
#include lib/u64.wgsl

// From further away, a billion times the triangles' extent, a ray misses.
const REACH = 1e15;

fn aim(origin: vec3f, long_direction: vec3f, t_near: f32, t_far: f32) -> Ray {
  let direction = select(long_direction / largest(abs(long_direction)), sign(long_direction), main_axis(long_direction) > vec3(0.0));
  return Ray(pinned3(origin), direction, t_near, t_far);
}

fn shear(ray: Ray, v: vec3f) -> vec2f {
  let axis = main_axis(ray.direction);
  let along = axis * ray.direction;
  return pinned2(vec2(
    fused_dot(v, axis.zxy - along * dot(ray.direction, axis.zxy)),
    fused_dot(v, axis.yzx - along * dot(ray.direction, axis.yzx))));
}

// An integer that sorts like the exact |a * b|, or 0. Subnormals count as zero, as they may on the hardware.
fn product_size(a: f32, b: f32) -> U64 {
  let bits = bitcast<vec2u>(vec2(a, b));
  let exponents = (bits >> vec2(23u)) & vec2(0xffu);
  if any(exponents == vec2(0u)) { return U64(0u); }
  let significands = (bits & vec2(0x7fffffu)) | vec2(0x800000u);
  let product = u64_product(significands.x, significands.y);
  let carry = product.y >> 15u;
  return u64_shift_left(product, 1u - carry) | U64(0u, (exponents.x + exponents.y + carry) << 16u);
}

// The sign of a.x * b.y - a.y * b.x.
fn exact_side(a: vec2f, b: vec2f) -> f32 {
  let first = product_size(a.x, b.y);
  let second = product_size(a.y, b.x);
  let first_sign = select(sign(a.x) * sign(b.y), 0.0, u64_is_zero(first));
  let second_sign = select(sign(a.y) * sign(b.x), 0.0, u64_is_zero(second));
  if u64_less(second, first) { return first_sign; }
  if u64_less(first, second) { return -second_sign; }
  return sign(first_sign - second_sign);
}

// The side of an edge on which the ray would lie if it moved by a hair in x, and by far less in y.
fn nudged_side(a: vec2f, b: vec2f) -> f32 {
  return select(f32(a.y > b.y) - f32(a.y < b.y), f32(b.x > a.x) - f32(b.x < a.x), a.y == b.y);
}

// Turns the areas that the ray cuts a sheared triangle into, each opposite a corner, into those corners' weights.
//
// The areas of a sliver are what is left when far larger products cancel. That does no harm across it, but would move
// the point along it, so there the place on its longest edge is found by projection.
fn weights_of(areas: vec3f, a: vec2f, b: vec2f, c: vec2f) -> vec3f {
  let area = areas.x + areas.y + areas.z;
  let edges = vec3(dot(c - b, c - b), dot(a - c, a - c), dot(b - a, b - a));
  let longest = largest(edges);
  if 16.0 * area >= longest { return areas / area; }
  let corners = mat3x2f(a, b, c);
  let apex = main_axis(edges);
  let start = corners * apex.zxy;
  let edge = (corners * apex.yzx - start) / longest;
  let ray_place = saturate(-dot(start, edge));
  let apex_place = saturate(dot(corners * apex - start, edge));
  var of_apex = dot(areas, apex) / area;
  if of_apex * apex_place > ray_place { of_apex = ray_place / apex_place; }
  if of_apex * (1.0 - apex_place) > 1.0 - ray_place { of_apex = (1.0 - ray_place) / (1.0 - apex_place); }
  let of_end = ray_place - of_apex * apex_place;
  return saturate(of_apex * apex + of_end * apex.yzx + (1.0 - of_apex - of_end) * apex.zxy);
}

// The first steps of cross_triangle, which settle most misses.
fn surely_misses(ray: Ray, triangle: Triangle) -> bool {
  let a = shear(ray, pinned3(triangle.a - ray.origin));
  let b = shear(ray, pinned3(triangle.b - ray.origin));
  let c = shear(ray, pinned3(triangle.c - ray.origin));
  let first = vec3(b.x * c.y, c.x * a.y, a.x * b.y);
  let areas = first - vec3(b.y * c.x, c.y * a.x, a.y * b.x);
  let doubt = 0x1p-22f * largest(abs(first)) + 1e-36;
  return (largest(areas) > doubt) & (smallest(areas) < -doubt);
}

struct Crossing { found: bool, t: f32, uv: vec2f }

// A ray exactly on an edge crosses both triangles that share it, or with break_ties only the one that it would cross
// if it were nudged.
fn cross_triangle(ray: Ray, triangle: Triangle, break_ties: bool) -> Crossing {
  let to_a = pinned3(triangle.a - ray.origin);
  let to_b = pinned3(triangle.b - ray.origin);
  let to_c = pinned3(triangle.c - ray.origin);
  let a = shear(ray, to_a);
  let b = shear(ray, to_b);
  let c = shear(ray, to_c);
  let first = vec3(b.x * c.y, c.x * a.y, a.x * b.y);
  let second = vec3(b.y * c.x, c.y * a.x, a.y * b.x);
  var areas = abs(first - second);
  var sides = sign(first - second);
  if any(areas <= 0x1p-22f * abs(first) + 1e-36) {
    sides = vec3(exact_side(b, c), exact_side(c, a), exact_side(a, b));
    areas = abs(sides) * max(areas, vec3(1e-36));
    if all(sides == vec3(0.0)) { return Crossing(); }
    if break_ties {
      sides = select(sides, vec3(nudged_side(b, c), nudged_side(c, a), nudged_side(a, b)), sides == vec3(0.0));
    }
  }
  if (any(sides < vec3(0.0)) & any(sides > vec3(0.0))) | triangle.unseen { return Crossing(); }

  // The weights give a t that is never far off. Within that error, the plane's own equation is sharper: exact, for
  // one, when the ray starts on a face that is parallel to two axes.
  let weights = weights_of(areas, a, b, c);
  let along = main_axis(ray.direction) * ray.direction;
  let depths = vec3(dot(to_a, along), dot(to_b, along), dot(to_c, along));
  var t = dot(weights, depths);
  let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
  let slope = dot(normal, ray.direction);
  if abs(slope) > 1e-25 {
    let error = 0x1p-20f * largest(abs(depths));
    t = clamp(dot(normal, to_a) / slope, t - error, t + error);
  }
  return Crossing(true, t, weights.yz);
}
