// Fuses oriented discs into a volume. A thread owns one sample, and sums its block's discs in their order.
// Lengths are in voxels.
#include lib/launch.wgsl

struct Params { size: f32, truncation: f32, overhang_voxels: f32, overhang_share: f32 }

// A block's slot, its first disc, and the end of its discs.
var<storage, read> visits: array<vec4u>;
// Three rows for each: the place in its block and the depth, the normal and the radius, and the colour with 1 if it has one.
var<storage, read> discs: array<vec4f>;
var<storage, read_write> distances: array<f32>;
var<storage, read_write> weights: array<f32>;
#if COLOR
var<storage, read_write> colors: array<f32>;
#endif

const SIDE = 8u;
const SAMPLES = SIDE * SIDE * SIDE;
const LEAST_WEIGHT = 1e-9;

// Past the edge of the data, all discs lie to one side of a sample.
fn is_over_data(offset: vec3f, normal_and_radius: vec4f) -> bool {
  let normal = normal_and_radius.xyz;
  let limit = params.overhang_voxels + params.overhang_share * normal_and_radius.w;
  let along = dot(offset, normal);
  return (dot(offset, offset) - limit * limit) * dot(normal, normal) <= along * along;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let visit = visits[thread_index(id) / SAMPLES];
  let within = thread_index(id) % SAMPLES;
  let place = vec3f(vec3(within, within / SIDE, within / (SIDE * SIDE)) % SIDE);
  var weight = 0.0;
  var heights = 0.0;
  // The offsets' weights fall off slowly, or the gap between two rings of a scan would look like the edge of the nearer one.
  var offset_and_weight = vec4(0.0);
  var normal_and_radius = vec4(0.0);
  var color_and_weight = vec4(0.0);
  for (var i = visit.y; i < visit.z; i++) {
    let centre = discs[3u * i];
    let face = discs[3u * i + 1u];
    let offset = place - centre.xyz;
    let height = dot(offset, face.xyz);
    let across = 1.0 / (face.w * face.w);
    let left = max(1.0 - dot(offset, offset) * across - height * height * (1.0 / (centre.w * centre.w) - across), 0.0);
    let share = (left * left) * (left * left) * across;
    weight += share;
    heights += share * height;
    offset_and_weight += left * across * vec4(offset, 1.0);
    normal_and_radius += share * face;
#if COLOR
    color_and_weight += share * discs[3u * i + 2u];
#endif
  }
  if weight < LEAST_WEIGHT { return; }
  if !is_over_data(offset_and_weight.xyz / offset_and_weight.w, normal_and_radius / weight) { return; }

  let at = visit.x * SAMPLES + within;
  let seen = weights[at] + 1.0;
  let distance = clamp(heights / weight, -params.truncation, params.truncation) * params.size;
  weights[at] = seen;
  distances[at] += (distance - distances[at]) / seen;
#if COLOR
  if color_and_weight.w <= 0.0 { return; }
  let before = vec3(colors[3u * at], colors[3u * at + 1u], colors[3u * at + 2u]);
  let color = saturate(before + (saturate(color_and_weight.xyz / color_and_weight.w) - before) / seen);
  colors[3u * at] = color.x;
  colors[3u * at + 1u] = color.y;
  colors[3u * at + 2u] = color.z;
#endif
}
