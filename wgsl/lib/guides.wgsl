// Points whose normals are oriented through their links. internal/spatial/normals/agreement.go explains them, and gives
// the same integers. A label is a number, doubled, plus 1 if the bearer's normals are against that one's.
#include lib/neighbor_tree.wgsl

const NEAR_LINKS = 5u;
const ALL_LINKS = 8u;

struct Guide { normal: vec3i, trust: i32, reach: u32 }

fn guide_of(record: vec2u) -> Guide {
  return Guide(bitcast<vec3i>(vec3(record.x) << vec3(24u, 16u, 8u)) >> vec3(24u), i32(record.x >> 24u), record.y);
}

fn record_of(guide: Guide) -> vec2u {
  let bytes = (bitcast<vec3u>(guide.normal) & vec3(0xffu)) << vec3(0u, 8u, 16u);
  return vec2(bytes.x | bytes.y | bytes.z | (u32(guide.trust) << 24u), guide.reach);
}

fn normal_steps(normal: vec3f) -> vec3i { return clamp(vec3i(normal * 128.0), vec3(-127), vec3(127)); }

fn side_of(label: u32) -> i32 { return 1 - 2 * i32(label & 1u); }

// Counts steps of 2^(scale - 5), of which the guide's reach has from 32 to 64.
fn offset_steps(start: Exact, end: Exact, scale: i32) -> vec3i {
  let high = vec3(f64_sub(end.x, start.x).y, f64_sub(end.y, start.y).y, f64_sub(end.z, start.z).y);
  let shift = clamp(vec3(1023 + 15 + scale) - vec3i((high >> vec3(20u)) & vec3(0x7ffu)), vec3(0), vec3(31));
  let size = min(vec3i(((high & vec3(0xfffffu)) | vec3(0x100000u)) >> vec3u(shift)), vec3(127));
  return select(size, -size, high >= vec3(SIGN));
}

// Says how well a normal at some place agrees with a guide's.
fn agreement(guide: Guide, guide_place: Exact, normal: vec3i, place: Exact) -> i32 {
  let exponent = i32(guide.reach >> 20u) - 1023;
  let offset = offset_steps(place, guide_place, exponent >> 1u);
  let noise = i32(((guide.reach & 0xfffffu) | 0x100000u) >> u32(14 - (exponent & 1)));
  let mirrored = 2 * dot(guide.normal, offset) * dot(normal, offset) / (dot(offset, offset) + noise);
  let plain = dot(guide.normal, normal);
  var cosine = (plain - mirrored) / 128;
  if plain * cosine < 0 { cosine /= 2; }
  return cosine * cosine * cosine / 1024 * guide.trust;
}
