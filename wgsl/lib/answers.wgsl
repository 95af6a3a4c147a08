// What a cast records. Geometries are cast one after another, each adding to the answers of those before it.
//
//   NEAREST  keeps the nearest hit. If batch.mode is 1, this geometry is the first and finds the arrays unset.
//   ANY      notes that the ray is blocked. The low half of its word is the last round (batch.mode) in which it was,
//            and the high half counts such rounds.
//   EVERY    advances the ray's cursor for each hit, and if batch.mode is 1 writes the hit there. Counting and
//            listing share one pipeline, so that they cannot round differently.
#include lib/far.wgsl
#include lib/rays.wgsl

const INFINITY = 0x7f800000u;

struct Hit { t: f32, geometry: u32, primitive: u32, uv: vec2f }

fn comes_before(a: Hit, b: Hit) -> bool {
  return select(a.t < b.t, select(a.geometry < b.geometry, a.primitive < b.primitive, a.geometry == b.geometry), a.t == b.t);
}

// The hit to beat at first: one at the window's end that loses every tie.
fn no_hit() -> Hit { return Hit(params.batch.t_far, 0xffffffffu, 0u, vec2(0.0)); }

// The range of t in which a ray's hits count, which is empty if near is past far. Cut is the axis of the clip box's
// face at near, or UNCUT.
struct Window { near: f32, far: f32, cut: u32 }

const UNCUT = 3u;

fn clip_window(ray: u32, direction: vec3f, t_far: f32) -> Window {
  let whole = Window(params.batch.t_near, t_far, UNCUT);
  if params.batch.clipped == 0u { return whole; }
  let origin = vec3(narrow(ray_value(ray, 0u)), narrow(ray_value(ray, 1u)), narrow(ray_value(ray, 2u)));
  let to_low = clamp(params.batch.clip_low - origin, vec3(-1e19), vec3(1e19));
  let to_high = clamp(params.batch.clip_high - origin, vec3(-1e19), vec3(1e19));
  let moving = abs(direction) > vec3(1e-18);
  if any(!moving & ((to_low > vec3(0.0)) | (to_high < vec3(0.0)))) { return Window(1.0, 0.0, UNCUT); }
  let divisor = select(vec3(1.0), direction, moving);
  let entries = select(vec3(-FAR), select(to_low, to_high, direction < vec3(0.0)) / divisor, moving);
  let exits = select(vec3(FAR), select(to_high, to_low, direction < vec3(0.0)) / divisor, moving);
  let entry = max(max(entries.x, entries.y), entries.z);
  let axis = select(select(2u, 1u, entries.y >= entries.z), 0u, entries.x >= max(entries.y, entries.z));
  return Window(max(entry, whole.near), min(min(exits.x, exits.y), min(exits.z, t_far)), select(UNCUT, axis, entry > whole.near));
}

// Converts a window to a geometry's units. A search may go a little too far, so that only the rounded t decides.
fn search_window(counted: Window, t_per_unit: f32) -> vec2f {
  let window = clamp(vec2(counted.near, counted.far) / t_per_unit, vec2(-FAR), vec2(FAR));
  return vec2(window.x, window.y + 1e-5 * abs(window.y));
}

fn record_miss(ray: u32) {
#if NEAREST
  if (params.batch.mode == 1u) & (ray < params.batch.count) { record(ray, INFINITY, 0xffffffffu, 0xffffffffu, vec2(0.0), vec3(0.0)); }
#endif
}

#if NEAREST

var<storage, read_write> t_hit: array<u32>;
var<storage, read_write> geometry_ids: array<u32>;
var<storage, read_write> primitive_ids: array<u32>;
var<storage, read_write> uvs: array<vec2f>;
var<storage, read_write> normals: array<f32>;

fn nearest_so_far(ray: u32) -> Hit {
  if params.batch.mode == 1u { return no_hit(); }
  let t = t_hit[ray];
  if t == INFINITY { return no_hit(); }
  return Hit(bitcast<f32>(t), geometry_ids[ray], 0u, vec2(0.0));
}

fn record_nearest(ray: u32, hit: Hit, normal: vec3f) {
  record(ray, bitcast<u32>(hit.t), hit.geometry, hit.primitive, hit.uv, normal);
}

fn record(ray: u32, t_bits: u32, geometry: u32, primitive: u32, uv: vec2f, normal: vec3f) {
  t_hit[ray] = t_bits;
  geometry_ids[ray] = geometry;
  primitive_ids[ray] = primitive;
  uvs[ray] = uv;
  normals[3u * ray] = normal.x;
  normals[3u * ray + 1u] = normal.y;
  normals[3u * ray + 2u] = normal.z;
}

#endif
#if ANY

var<storage, read_write> blocked: array<u32>;

fn is_blocked(ray: u32) -> bool {
  return (blocked[ray] & 0xffffu) == params.batch.mode;
}

fn record_blocked(ray: u32) {
  blocked[ray] = (blocked[ray] & 0xffff0000u) + 0x10000u + params.batch.mode;
}

#endif
#if EVERY

var<storage, read_write> cursors: array<u32>;
var<storage, read_write> listed: array<vec4u>; // t, geometry, primitive
var<storage, read_write> listed_uvs: array<vec2f>;

fn record_one(ray: u32, hit: Hit) {
  let at = cursors[ray];
  cursors[ray] = at + 1u;
  if params.batch.mode == 1u {
    listed[at] = vec4(bitcast<u32>(hit.t), hit.geometry, hit.primitive, 0u);
    listed_uvs[at] = hit.uv;
  }
}

#endif
