// Fits one or two patches to the samples around each cell. internal/trace/visibility/fit_cpu.go is the twin, and
// explains the steps and their constants.
#include lib/launch.wgsl
#include lib/patches.wgsl
#include lib/samples.wgsl

struct Params { count: u32 }

var<storage, read> rows: array<u32>;
var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> samples: array<u32>;
var<storage, read_write> patches: array<vec4u>;

const FLATNESS = 0.2;
const FEWEST_TO_SPLIT = 8u;
const TRIALS = 16u;
const ROUNDS = 2u;
const LEAST_STEP = 0.3;
const PARALLEL_COSINE = 0.7;
const MOST_NOISE = 0.1;
const OVERLAP = 0.75;
const FEWEST_TO_TRUST = 10u;

// The fourth component is the number of the plane that a sample belongs to.
var<private> window: array<vec4f, 64>;
var<private> footprints: array<u32, 64>;
var<private> count: u32;

struct Plane { normal: vec3f, offset: f32, deviation: f32, count: u32, low: vec3f, high: vec3f }

fn height_over(plane: Plane, p: vec3f) -> f32 { return dot(plane.normal, p) - plane.offset; }

fn outer(v: vec3f) -> mat3x3f { return mat3x3(v * v.x, v * v.y, v * v.z); }
fn trace_of(m: mat3x3f) -> f32 { return m[0].x + m[1].y + m[2].z; }
fn adjugate(m: mat3x3f) -> mat3x3f { return mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

fn least_axis(scatter: mat3x3f, for_a_line: mat3x3f) -> vec3f {
  let scaled = scatter * (1.0 / trace_of(scatter));
  var m = adjugate(scaled);
  if trace_of(m) < 0.03 { m = adjugate(scaled + 0.1 * for_a_line + mat3x3(1e-3, 0, 0, 0, 1e-3, 0, 0, 0, 1e-3)); }
  for (var squaring = 0u; squaring < 3u; squaring++) {
    m = m * (1.0 / trace_of(m));
    m = m * m;
  }
  return normalize(select(select(m[2], m[1], m[1].y >= m[2].z), m[0], m[0].x >= max(m[1].y, m[2].z)));
}

fn fit_plane(number: f32, for_a_line: mat3x3f) -> Plane {
  var plane = Plane(vec3(0.0), 0.0, 0.0, 0u, vec3(1.0), vec3(-1.0));
  var sum = vec3(0.0);
  var squares = mat3x3f();
  for (var i = 0u; i < count; i++) {
    if window[i].w != number { continue; }
    let p = window[i].xyz;
    plane.count++;
    plane.low = min(plane.low, p);
    plane.high = max(plane.high, p);
    sum += p;
    squares += outer(p);
  }
  if plane.count < 2u { return plane; }
  let n = f32(plane.count);
  let scatter = squares - outer(sum) * (1.0 / n) + mat3x3(1e-5, 0, 0, 0, 1e-5, 0, 0, 0, 1e-5);
  plane.normal = least_axis(scatter, for_a_line);
  plane.offset = dot(plane.normal, sum) / n;
  plane.deviation = sqrt(max(0.0, dot(plane.normal, scatter * plane.normal)) / max(1.0, n - 3.0));
  return plane;
}

const LEVEL = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 0);

// Gives the number 1 to the samples that are off the plane on which most lie.
fn part_by_consensus() {
  var best = vec4(0.0);
  var least_cost = 1e30;
  var random = 1u;
  for (var trial = 0u; trial < TRIALS; trial++) {
    random = random * 1664525u + 1013904223u;
    let picks = (((vec3(random) >> vec3(8u, 16u, 24u)) & vec3(255u)) * count) >> vec3(8u);
    let origin = window[picks.x].xyz;
    let across = cross(window[picks.y].xyz - origin, window[picks.z].xyz - origin);
    if dot(across, across) < 0.01 { continue; }
    let normal = normalize(across);
    let offset = dot(normal, origin);
    var cost = 0.0;
    for (var i = 0u; i < count; i++) { cost += min(abs(dot(normal, window[i].xyz) - offset), FLATNESS); }
    if cost < least_cost - 1e-4 {
      least_cost = cost;
      best = vec4(normal, offset);
    }
  }
  for (var i = 0u; i < count; i++) { window[i].w = f32(abs(dot(best.xyz, window[i].xyz) - best.w) > FLATNESS); }
}

fn fit_pair() -> array<Plane, 2> {
  let first = fit_plane(0.0, LEVEL);
  return array(first, fit_plane(1.0, outer(first.normal)));
}

fn part_by_nearness(first: Plane, second: Plane) {
  for (var i = 0u; i < count; i++) {
    window[i].w = f32(abs(height_over(first, window[i].xyz)) > abs(height_over(second, window[i].xyz)) + 0.01);
  }
}

fn farthest_from(plane: Plane, number: f32) -> f32 {
  var farthest = 0.0;
  for (var i = 0u; i < count; i++) {
    if window[i].w == number { farthest = max(farthest, abs(height_over(plane, window[i].xyz))); }
  }
  return farthest;
}

fn extended_to(own: Plane, number: f32, other: Plane) -> Plane {
  var plane = own;
  let towards = other.normal - dot(own.normal, other.normal) * own.normal;
  let squared = dot(towards, towards);
  for (var i = 0u; i < count; i++) {
    let height = height_over(other, window[i].xyz);
    if window[i].w == number && height * height < OVERLAP * OVERLAP * squared {
      let meeting = window[i].xyz - height / squared * towards;
      plane.low = min(plane.low, meeting);
      plane.high = max(plane.high, meeting);
    }
  }
  return plane;
}

// Other is all zeros if there is no other plane.
fn widened(own: Plane, whole: ptr<function, Plane>, number: f32, other: Plane) -> Plane {
  var plane = own;
  let apart = dot(abs(other.normal), vec3(0.5));
  for (var i = 0u; i < count && own.deviation <= MOST_NOISE; i++) {
    if window[i].w != number || abs(height_over(other, window[i].xyz)) < apart { continue; }
    let side = floor(2.0 * window[i].xy) / 2.0;
    let taken = vec2(footprints[i] & 0xffffu, footprints[i] >> STRIPES);
    let low = vec3(side + vec2f(firstTrailingBit(taken) + 1u) / f32(2u * STRIPES), window[i].z);
    let high = vec3(side + vec2f(firstLeadingBit(taken)) / f32(2u * STRIPES), window[i].z);
    plane.low = min(plane.low, low);
    plane.high = max(plane.high, high);
    (*whole).low = min((*whole).low, low);
    (*whole).high = max((*whole).high, high);
  }
  return plane;
}

fn patch_of(plane: Plane, farthest: f32, whole: Plane) -> vec4u {
  let thickness = 1.0 / 256.0 + select(plane.deviation, farthest, plane.deviation > MOST_NOISE);
  let least_clearance = select(0.25, 1.0 / 32.0, whole.count >= FEWEST_TO_TRUST);
  return pack_patch(Patch(plane.normal, plane.offset, thickness, clamp(6.0 * plane.deviation, least_clearance, 0.75),
    max(plane.low, whole.low), min(plane.high, whole.high)));
}

fn fit_patches() -> array<vec4u, 2> {
  let none = vec4(0u);
  if count < 3u { return array(none, none); }
  var whole = fit_plane(0.0, LEVEL);
  let bulge = farthest_from(whole, 0.0);
  if bulge <= FLATNESS { whole = widened(whole, &whole, 0.0, Plane()); }
  let as_one = array(patch_of(whole, bulge, whole), none);
  if count < FEWEST_TO_SPLIT || bulge <= FLATNESS { return as_one; }
  part_by_consensus();
  var pair = fit_pair();
  for (var round = 0u; round < ROUNDS && min(pair[0].count, pair[1].count) >= 2u; round++) {
    part_by_nearness(pair[0], pair[1]);
    pair = fit_pair();
  }
  let first = pair[0];
  let second = pair[1];
  if first.count < 3u || farthest_from(first, 1.0) <= LEAST_STEP { return as_one; }
  if second.count == 1u { return array(patch_of(first, farthest_from(first, 0.0), whole), none); }
  if bulge <= LEAST_STEP && abs(dot(first.normal, second.normal)) > PARALLEL_COSINE { return as_one; }
  let wide_first = widened(extended_to(first, 0.0, second), &whole, 0.0, second);
  let wide_second = widened(extended_to(second, 1.0, first), &whole, 1.0, first);
  return array(patch_of(wide_first, farthest_from(first, 0.0), whole), patch_of(wide_second, farthest_from(second, 1.0), whole));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = thread_index(id);
  if slot >= params.count { return; }
  let row = rows[slot];
  count = 0u;
  for (var position = splits[row]; position < splits[row + 1u]; position++) {
    let corner = order[position];
    for (var voxel = 0u; voxel < 8u; voxel++) {
      let at = corner / 8u * BLOCK_WORDS + voxel;
      let sample = samples[at];
      if sample == 0u { continue; }
      window[count] = vec4(sample_offset(sample, voxel) - vec3f(corner_at(corner & 7u)), 0.0);
      footprints[count] = samples[at + 8u];
      count++;
    }
  }
  let fitted = fit_patches();
  patches[2u * slot] = fitted[0];
  patches[2u * slot + 1u] = fitted[1];
}
