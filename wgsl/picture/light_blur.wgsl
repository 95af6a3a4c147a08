// Blurs the grainy answers of the light's rays along each surface, into a light map.
#include lib/light_map.wgsl

struct Params { band: Band, samples: vec2f } // of the sun and the sky

var<storage, read> t_hit: array<u32>;
var<storage, read> normals: array<f32>;
var<storage, read> sun_blocked: array<u32>; // as an ANY cast leaves them
var<storage, read> sky_blocked: array<u32>;
var<storage, read_write> light_map: array<vec4u>; // depth, normal in bytes, sun, sky

fn texel_at(pixel: u32) -> Texel {
  let t = t_hit[pixel];
  let normal = vec3(normals[3u * pixel], normals[3u * pixel + 1u], normals[3u * pixel + 2u]);
  let blocked = vec2f(vec2(sun_blocked[pixel], sky_blocked[pixel]) >> vec2(16u));
  return Texel(t != MISS, bitcast<f32>(select(t, 0u, t == MISS)), normal, 1.0 - blocked / params.samples);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = thread_index(id);
  if pixel >= params.band.width * params.band.height { return; }
  let own = texel_at(pixel);
  var light = vec2(1.0);
  if own.hit { light = light_around(pixel, 3, own.depth, own.normal); }
  light_map[pixel] = vec4(t_hit[pixel], pack4x8snorm(vec4(own.normal, 0.0)), bitcast<vec2u>(light));
}
