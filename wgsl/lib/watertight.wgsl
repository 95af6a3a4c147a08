// A ray against boxes and triangles, with no cracks between triangles.
//
// Each vertex is sheared into a plane in which the ray is the point (0, 0), by arithmetic that depends on nothing but
// the vertex and the ray (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013). Which side of an edge
// that point lies on is then decided exactly, in integers if floats cannot tell, so it does not matter whether the
// compiler fuses a multiply and an add.
#include lib/bvh_walk.wgsl
#include lib/u64.wgsl

// From further away, a billion times the triangles' extent, a ray misses.
const REACH = 1e15;

struct Query {
  origin: vec3f,
  direction: vec3f, // its largest component is ±1
  shear_x: vec3f,
  shear_y: vec3f,
  // A plane at p is met at p * inverse plus one of the offsets, which hold the padding.
  inverse: vec3f,
  low_offset: vec3f,
  high_offset: vec3f,
  t_near: f32,
  t_far: f32,
}

fn main_axis(direction: vec3f) -> vec3f {
  let size = abs(direction);
  let x = (size.x >= size.y) & (size.x >= size.z);
  let y = !x & (size.y >= size.z);
  return vec3f(vec3(x, y, !(x | y)));
}

// t counts in lengths of the direction's largest component.
fn aim(origin: vec3f, long_direction: vec3f, t_near: f32, t_far: f32) -> Query {
  let axis = main_axis(long_direction);
  let along = axis * sign(long_direction);
  let direction = along + (1.0 - axis) * long_direction / largest(abs(long_direction));
  let inverse = 1.0 / select(direction, vec3(1e-22), abs(direction) < vec3(1e-22));
  let padding = PADDING * largest(abs(origin));
  return Query(
    origin, direction, axis.zxy - along * dot(direction, axis.zxy), axis.yzx - along * dot(direction, axis.yzx),
    inverse, -(origin + padding) * inverse, -(origin - padding) * inverse, t_near, t_far);
}

// Returns where the ray enters and leaves a box, within its window.
fn cross_box(ray: Query, box: Box) -> vec2f {
  let a = box.low * ray.inverse + ray.low_offset;
  let b = box.high * ray.inverse + ray.high_offset;
  return vec2(max(largest(min(a, b)), ray.t_near), min(smallest(max(a, b)), ray.t_far));
}

fn choose(ray: Query, index: u32, node: Node) -> Choice {
  let left = cross_box(ray, node.left_box);
  let right = cross_box(ray, node.right_box);
  return Choice(left.x <= left.y, right.x <= right.y, right.x < left.x);
}

fn shear(ray: Query, v: vec3f) -> vec2f {
  let x = fma(v.z, ray.shear_x.z, fma(v.y, ray.shear_x.y, v.x * ray.shear_x.x));
  let y = fma(v.z, ray.shear_y.z, fma(v.y, ray.shear_y.y, v.x * ray.shear_y.x));
  return vec2(x, y);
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

struct Crossing { found: bool, t: f32, uv: vec2f }

// A ray exactly on an edge crosses both triangles that share it, or with break_ties only the one that it would cross
// if it were nudged.
fn cross_triangle(ray: Query, triangle: Triangle, break_ties: bool) -> Crossing {
  let to_a = triangle.a - ray.origin;
  let to_b = triangle.b - ray.origin;
  let to_c = triangle.c - ray.origin;
  let a = shear(ray, to_a);
  let b = shear(ray, to_b);
  let c = shear(ray, to_c);
  let first = vec3(b.x * c.y, c.x * a.y, a.x * b.y);
  let second = vec3(b.y * c.x, c.y * a.x, a.y * b.x);
  var weights = abs(first - second);
  var sides = sign(first - second);
  if any(weights <= 0x1p-22f * abs(first) + 1e-36) {
    sides = vec3(exact_side(b, c), exact_side(c, a), exact_side(a, b));
    weights = abs(sides) * max(weights, vec3(1e-36));
    if all(sides == vec3(0.0)) { return Crossing(); }
    if break_ties {
      sides = select(sides, vec3(nudged_side(b, c), nudged_side(c, a), nudged_side(a, b)), sides == vec3(0.0));
    }
  }
  if (any(sides < vec3(0.0)) & any(sides > vec3(0.0))) | triangle.unseen { return Crossing(); }

  // The weights give a t that is never far off. Within that error, the plane's own equation is sharper: exact, for
  // one, when the ray starts on a face that is parallel to two axes.
  weights /= weights.x + weights.y + weights.z;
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
