// Averages light over the pixels that show one surface; internal/render/picture/lightmap.go is the twin.
// The kernel's Params has a field `band`, and the kernel defines texel_at(pixel: u32) -> Texel.
#include lib/launch.wgsl

// Whole rows of a picture. At a depth d, that of a steep surface changes by tolerance.x + d * tolerance.y a pixel.
struct Band { width: u32, height: u32, tolerance: vec2f }

// What one pixel shows, and the shares of the sun and the sky that it sees.
struct Texel { hit: bool, depth: f32, normal: vec3f, light: vec2f }

const MISS = 0x7f800000u;

fn tolerance_at(depth: f32) -> f32 {
  return params.band.tolerance.x + depth * params.band.tolerance.y;
}

// 1 if a texel seems to show the same surface as a hit, and next to nothing if it shows another.
fn likeness(texel: Texel, depth: f32, tolerance: f32, normal: vec3f) -> f32 {
  if !texel.hit { return 0.0; }
  if abs(texel.depth - depth) > tolerance { return 1e-4; }
  return select(1.0, 1e-2, dot(texel.normal, normal) < 0.6);
}

// The weights of the sun and the sky, 0 to 3 pixels along a row or column. Shadows keep a sharper edge.
fn blur_weights(offset: i32) -> vec2f {
  let distance = abs(offset);
  return vec2(select(select(0.0, 0.25, distance == 2), f32(3 - distance), distance < 2), f32(4 - distance));
}

// Averages the texels near a pixel by their likeness to a hit. A hit with none near counts as open.
fn light_around(pixel: u32, radius: i32, depth: f32, normal: vec3f) -> vec2f {
  let size = vec2i(vec2(params.band.width, params.band.height));
  let middle = vec2i(vec2(pixel % params.band.width, pixel / params.band.width));
  let low = max(middle - radius, vec2(0));
  let high = min(middle + radius, size - 1);
  let tolerance = f32(radius) * tolerance_at(depth);
  var sum = vec2(1e-9);
  var weights = vec2(1e-9);
  for (var y = low.y; y <= high.y; y++) {
    for (var x = low.x; x <= high.x; x++) {
      let texel = texel_at(u32(y * size.x + x));
      let weight = likeness(texel, depth, tolerance, normal) * blur_weights(x - middle.x) * blur_weights(y - middle.y);
      sum += weight * texel.light;
      weights += weight;
    }
  }
  return sum / weights;
}
