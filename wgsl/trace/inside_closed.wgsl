// Adds to each query's turns those of the closed shells: the triangles straight above it that face up, less those
// that face down. Coordinates are rounded to whole steps, and all else is exact in integers, so every device agrees.
// A query on a triangle or under an edge counts as if it had moved up by a hair, by far less in x, and less still in y.
#include lib/points.wgsl
#include lib/bvh_ray.wgsl
#include lib/u64.wgsl

// Twice each triangle's weight, or 1 if only the parity of its crossings counts.
var<storage, read> weights: array<i32>;
var<storage, read> splits: array<u32>; // each geometry's first triangle
var<storage, read_write> turns: array<i32>;

const HALF_WIDTH = 0x1p20f;
const STEPS_PER_UNIT = 512.0;
// More than rounding to steps moves a query and a triangle apart.
const MARGIN = 2.0 / STEPS_PER_UNIT;

fn upwards_from(point: vec3f) -> Query {
  return query_of(Ray(point, vec3(0.0, 0.0, 1.0), 0.0, 4.0 * HALF_WIDTH), 2.0 * MARGIN); // enough along a turned axis too
}

fn snap(v: vec3f) -> vec3i { return vec3i(round(v * STEPS_PER_UNIT)); }

// Here a U64 is signed, in two's complement.
fn is_negative(a: U64) -> bool { return a.y >= 0x80000000u; }
fn negated_if(a: U64, condition: bool) -> U64 { return select(a, u64_sub(U64(0u), a), condition); }
fn product(a: i32, b: i32) -> U64 { return negated_if(u64_product(u32(abs(a)), u32(abs(b))), (a < 0) != (b < 0)); }

// The side of an edge on which the query lies, and twice the area between them.
struct Side { sign: i32, area: U64 }

fn side_of(a: vec3i, b: vec3i) -> Side {
  let area = u64_sub(product(a.x, b.y), product(a.y, b.x));
  let nudged = sign(select(a.y - b.y, b.x - a.x, a.y == b.y));
  return Side(select(select(1, -1, is_negative(area)), nudged, u64_is_zero(area)), negated_if(area, is_negative(area)));
}

// The number high * 2^32 + low.
struct Sum { high: U64, low: U64 }

fn add_product(sum: Sum, area: U64, height: i32) -> Sum {
  let low = u64_product(area.x, u32(abs(height)));
  let high = u64_add(u64_product(area.y, u32(abs(height))), U64(low.y, 0u));
  return Sum(u64_add(sum.high, negated_if(high, height < 0)), u64_add(sum.low, negated_if(U64(low.x, 0u), height < 0)));
}

fn is_positive(sum: Sum) -> bool {
  let high = u64_add(sum.high, U64(sum.low.y, select(0u, 0xffffffffu, is_negative(sum.low))));
  return !is_negative(high) && (!u64_is_zero(high) || sum.low.x != 0u);
}

// Returns 1 or -1 for a triangle above the query that faces up or down, and otherwise 0.
fn facing_above(triangle: Triangle, query: vec3i) -> i32 {
  let a = snap(triangle.a) - query;
  let b = snap(triangle.b) - query;
  let c = snap(triangle.c) - query;
  let sides = array(side_of(b, c), side_of(c, a), side_of(a, b));
  if sides[0].sign != sides[1].sign || sides[0].sign != sides[2].sign { return 0; }
  let height = add_product(add_product(add_product(Sum(), sides[0].area, a.z), sides[1].area, b.z), sides[2].area, c.z);
  return select(0, sides[0].sign, is_positive(height));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = query_at(thread_index(id));
  if !is_query(index) { return; }
  let query = query_point(index);
  if largest(abs(query)) > HALF_WIDTH { return; }
  var sum = 0;
  var odd = 0;
  var walk = start_walk(params.root, me);
  while walk.link != NONE {
    for (var leaf = advance(&walk, upwards_from(query)); leaf.first < leaf.end; leaf.first++) {
      let triangle = load_triangle(leaf.first);
      let facing = facing_above(triangle, snap(query));
      if facing != 0 {
        let weight = weights[splits[triangle.geometry] + triangle.primitive];
        sum += facing * (weight >> 1u);
        odd ^= weight & 1;
      }
    }
  }
  turns[index] += sum + odd;
}
