#version 300 es
// Darkens creases and what lies just behind an edge. The twin of relief in internal/picture.
precision highp float;
precision highp int;

// Colour, and the bits of the inverse depth, which is 0 where nothing was drawn.
uniform highp usampler2D surfaces;
uniform vec3 background;
uniform vec3 creaseRadii;
uniform float creaseStrength;
uniform float focal;

out vec4 color;

float inverseDepth(ivec2 pixel) {
  return uintBitsToFloat(texelFetch(surfaces, pixel, 0).y);
}

float probe(ivec2 pixel, float depth, float radius, vec2 direction) {
  vec2 offset = direction * max(1.0, round(radius * focal / length(direction)));
  ivec2 reach = abs(ivec2(offset));
  if (any(lessThan(pixel, reach)) || any(greaterThanEqual(pixel + reach, textureSize(surfaces, 0)))) {
    return 0.0;
  }
  float around = (inverseDepth(pixel + ivec2(offset)) + inverseDepth(pixel - ivec2(offset))) / 2.0;
  float bend = max(0.0, (around * depth - 1.0) * focal / length(offset));
  return 1.0 - 1.0 / (1.0 + bend);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  uvec2 surface = texelFetch(surfaces, pixel, 0).xy;
  if (surface.y == 0u) {
    color = vec4(background, 1.0);
    return;
  }
  float depth = 1.0 / uintBitsToFloat(surface.y);
  float shade = 0.0;
  for (int i = 0; i < 3; i++) {
    float radius = creaseRadii[i];
    shade += probe(pixel, depth, radius, vec2(1, 0)) + probe(pixel, depth, radius, vec2(0, 1));
    shade += probe(pixel, depth, radius, vec2(1, 1)) + probe(pixel, depth, radius, vec2(1, -1));
  }
  vec3 lit = vec3(uvec3(surface.x) >> uvec3(0, 10, 20) & 1023u) / 511.5;
  color = vec4(lit * exp(-creaseStrength * shade / 12.0), 1.0);
}
