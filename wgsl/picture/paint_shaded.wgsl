// Shades one sample of each pixel and adds it to the film. The last sample turns the film into pixels.
// internal/render/picture/shade.go is the twin.
#include lib/light_map.wgsl

struct Params {
  band: Band,
  up: vec3f,
  exposure: f32,
  sun: vec3f,
  sunlight: f32,
  background: vec3f, // in linear light
  sample: u32,
  samples: u32,
  lit: u32,      // 1 if there is a light map
  metering: u32, // 1 to show half the light in red, and in green half of what it would be without shadows
}

var<storage, read> rays: array<f32>;
var<storage, read> t_hit: array<u32>;
var<storage, read> normals: array<f32>;
var<storage, read> smooth_normals: array<f32>;
var<storage, read> colors: array<f32>;
var<storage, read> light_map: array<vec4u>; // as picture/light_blur.wgsl writes it
var<storage, read_write> film: array<vec4f>;
var<storage, read_write> pixels: array<u32>;

const SKY_TINT = vec3(0.95, 1.0, 1.08);
const SUN_TINT = vec3(1.05, 1.0, 0.91);
const KNEE = 0.75;

fn texel_at(pixel: u32) -> Texel {
  let words = light_map[pixel];
  let hit = words.x != MISS;
  return Texel(hit, bitcast<f32>(select(0u, words.x, hit)), unpack4x8snorm(words.y).xyz, bitcast<vec2f>(words.zw));
}

// The light of any hit in a pixel. At an edge, the pixel's own may be that of another surface.
fn light_at(pixel: u32, depth: f32, normal: vec3f) -> vec2f {
  if params.lit == 0u { return vec2(1.0); }
  let own = texel_at(pixel);
  if likeness(own, depth, tolerance_at(depth), normal) == 1.0 { return own.light; }
  return light_around(pixel, 1, depth, normal);
}

// Bends bright light towards 1, where clipping would flatten it.
fn roll_off(light: vec3f) -> vec3f {
  return min(light, 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (max(light, vec3(KNEE)) + 1.0 - 2.0 * KNEE));
}

fn shade(pixel: u32) -> vec3f {
  let at = 3u * pixel;
  let direction = normalize(vec3(rays[2u * at + 3u], rays[2u * at + 4u], rays[2u * at + 5u]));
  let face = vec3(normals[at], normals[at + 1u], normals[at + 2u]);
  let outward = vec3(smooth_normals[at], smooth_normals[at + 1u], smooth_normals[at + 2u]);
  let normal = select(outward, -outward, dot(face, direction) > 0.0);
  // A lamp at the camera gives shape to what the sun does not reach.
  let ambient = 0.3 + 0.1 * dot(normal, params.up) + 0.2 * saturate(-dot(normal, direction));
  let direct = params.sunlight * 0.8 * saturate(dot(normal, params.sun));
  let seen = saturate(light_at(pixel, bitcast<f32>(t_hit[pixel]), face));
  let from_sky = ambient * (0.1 + 0.9 * seen.y * sqrt(seen.y));
  let from_sun = direct * seen.x;
  if params.metering == 1u { return vec3(from_sky + from_sun, ambient + direct, 0.0) / 2.0; }
  let albedo = saturate(vec3(colors[at], colors[at + 1u], colors[at + 2u]));
  return roll_off(albedo * albedo * (SKY_TINT * from_sky + SUN_TINT * from_sun) * params.exposure);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = thread_index(id);
  if pixel >= params.band.width * params.band.height { return; }
  var sum = params.background;
  if t_hit[pixel] != MISS { sum = shade(pixel); }
  if params.sample > 0u { sum += film[pixel].xyz; }
  if params.sample + 1u < params.samples {
    film[pixel] = vec4(sum, 0.0);
  } else {
    pixels[pixel] = pack4x8unorm(vec4(sqrt(sum / f32(params.samples)), 1.0));
  }
}
