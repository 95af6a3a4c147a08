// Fuses a batch of depth frames. A thread owns one sample, and takes it through its block's frames in their order.
#include lib/launch.wgsl

struct Params { size: f32, truncation: f32, first_visit: u32 }

// VIEW_ROWS for each frame, and then VISIT_ROWS for each block: the structs view and visit of internal/spatial/tsdf.
var<storage, read> plan: array<vec4u>;
var<storage, read> images: array<u32>;
var<storage, read_write> distances: array<f32>;
var<storage, read_write> weights: array<f32>;
#if COLOR
var<storage, read_write> colors: array<f32>;
#endif

const VIEW_ROWS = 6u;
const VISIT_ROWS = 2u;
const SIDE = 8u;
const SAMPLES = SIDE * SIDE * SIDE;

// Returns a pixel's depth as it is stored, or 0 if it says nothing.
fn stored_depth(start: u32, pixel: u32, is_float: bool, farthest_bits: u32) -> f32 {
  let word = images[start + select(pixel / 2u, pixel, is_float)];
  let bits = select(bitcast<u32>(f32((word >> (16u * (pixel & 1u))) & 0xffffu)), word, is_float);
  // The bits of a negative number, of infinity and of NaN all exceed those of the farthest.
  return bitcast<f32>(select(0u, bits, bits <= farthest_bits));
}

#if COLOR
fn pixel_color(start: u32, pixel: u32) -> vec3f {
  let at = 3u * pixel + vec3(0u, 1u, 2u);
  let words = vec3(images[start + at.x / 4u], images[start + at.y / 4u], images[start + at.z / 4u]);
  return vec3f((words >> (8u * (at & vec3(3u)))) & vec3(0xffu)) / 255.0;
}
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let visit = params.first_visit + thread_index(id) / SAMPLES * VISIT_ROWS;
  let within = thread_index(id) % SAMPLES;
  let block = bitcast<vec3i>(plan[visit].xyz);
  let offset = vec3f(vec3(within, within / SIDE, within / (SIDE * SIDE)) % SIDE);
  let at = plan[visit].w * SAMPLES + within;
  var mean = distances[at];
  var weight = weights[at];
#if COLOR
  var color = vec3(colors[3u * at], colors[3u * at + 1u], colors[3u * at + 2u]);
#endif

  for (var frames = plan[visit + 1u].x; frames != 0u; frames &= frames - 1u) {
    let view = firstTrailingBit(frames) * VIEW_ROWS;
    let eye = plan[view + 3u];
    let image = plan[view + 4u];
    let scale = plan[view + 5u];
    let place = vec4(vec3f((block - bitcast<vec3i>(eye.xyz)) * i32(SIDE)) + offset, 1.0);
    let depth = dot(bitcast<vec4f>(plan[view + 2u]), place);
    let uv = vec2(dot(bitcast<vec4f>(plan[view]), place), dot(bitcast<vec4f>(plan[view + 1u]), place)) / max(depth, 1e-20);
    let in_image = (depth > 0.0) & all(uv >= vec2(0.0)) & all(uv < vec2f(image.xy));
    let pixel = select(0u, u32(uv.y) * image.x + u32(uv.x), in_image);
    let stored = stored_depth(image.z, pixel, eye.w != 0u, scale.y);
    let ahead = (stored * bitcast<f32>(scale.x) - depth) * params.size;
    let seen = in_image & (stored > 0.0) & (ahead >= -params.truncation);
    weight += select(0.0, 1.0, seen);
    mean = select(mean, mean + (min(ahead, params.truncation) - mean) / weight, seen);
#if COLOR
    color = select(color, color + (pixel_color(image.w, pixel) - color) / weight, seen);
#endif
  }

  distances[at] = mean;
  weights[at] = weight;
#if COLOR
  color = saturate(color); // a GPU's quotient may be a hair too large
  colors[3u * at] = color.x;
  colors[3u * at + 1u] = color.y;
  colors[3u * at + 2u] = color.z;
#endif
}
