// Shows a picture, with eye-dome lighting (if eyeDome) and a tint on what the sensor sees (if hasSensor).

uniform sampler2D colors;
uniform vec3 background;
uniform float gain;
uniform float opacity;
uniform float pixelRatio;
uniform float voxelSize;

uniform vec3 sensorPosition;
uniform mat3 toSensor;
// A LiDAR's top and bottom elevations, or the sides of a camera's image at depth 1.
uniform vec2 sensorLens;
// A LiDAR's ranges or a camera's depths.
uniform sampler2D reach;

in vec2 place;

out vec4 color;

// How far this pixel lies behind the middle of two opposite neighbours, from 0 to 1. A plane gives 0 at any slant.
float sunken(float depth, vec2 offset) {
  offset = round(offset * max(pixelRatio, 0.7));
  float one = depthAt(place + offset / imageSize);
  float other = depthAt(place - offset / imageSize);
  float middle = orthographic ? (one + other) / 2.0 : 2.0 * one * other / (one + other);
  // The slightest bends are left out, or they would trace a smooth mesh's triangles.
  float bend = max((depth - middle) / (footprint(depth) * length(offset)) - 0.15, 0.0);
  return min(one, other) > 0.0 ? bend / (1.5 + bend) : 0.0;
}

float eyeDomeLight(float depth) {
  float shade = sunken(depth, vec2(1, 1)) + sunken(depth, vec2(1, -1));
  shade += sunken(depth, vec2(3, 0)) + sunken(depth, vec2(0, 3));
  return exp(-0.3 * shade);
}

// Points have no light of their own, so slopes darken too. The neighbours lie farther off where the discs are wide,
// so that it shades the surface and not each disc.
float eyeDomeOnPoints(float depth, float width) {
  float reach = max(1.4 * max(pixelRatio, 0.7), 0.15 * width);
  float shade = 0.0;
  for (int i = 0; i < 8; i++) {
    float turn = 0.7853982 * float(i);
    float other = depthAt(place + round(reach * vec2(cos(turn), sin(turn))) / imageSize);
    float behind = other > 0.0 ? max(depth - other, 0.0) / (footprint(depth) * reach) : 0.0;
    shade += behind / (3.0 + behind);
  }
  return 1.08 * exp(-0.24 * shade);
}

// Gives a position's place in reach, and its range.
vec3 inReach(vec3 position) {
  const float TURN = 6.2831853;
  vec3 local = toSensor * (position - sensorPosition);
  if (sensorIsLidar) {
    float elevation = atan(local.z, length(local.xy));
    float row = (elevation - sensorLens.x) / (sensorLens.y - sensorLens.x);
    return vec3(fract(atan(local.y, local.x) / TURN), row, length(local));
  }
  return vec3(0.5 + local.xy / (sensorLens * (sensorIsFlat ? 1.0 : local.z)), local.z);
}

bool isSeen(vec3 position) {
  vec3 asked = inReach(position);
  if (asked.z <= 0.0 || any(greaterThan(abs(asked.xy - 0.5), vec2(0.5)))) {
    return false;
  }
  // Ground that is seen at a slant lies between the ranges of the four rays around it.
  vec2 halfRay = 0.5 / vec2(textureSize(reach, 0));
  float farthest = 0.0;
  for (int i = 0; i < 4; i++) {
    float range = textureLod(reach, asked.xy + halfRay * vec2(2 * (i & 1) - 1, (i & 2) - 1), 0.0).r;
    farthest = max(farthest, range < 1e38 ? range : 0.0);
  }
  return asked.z <= 1.004 * farthest + 0.6 * voxelSize;
}

vec3 tint(vec3 shown, bool seen) {
  const vec3 SEEN = vec3(0.1, 0.85, 0.8);
  float brightness = dot(shown, vec3(0.3, 0.55, 0.15));
  return seen ? mix(shown, SEEN * (0.3 + brightness), 0.55) : 0.8 * shown;
}

void main() {
  float depth = depthAt(place);
  vec4 stored = textureLod(colors, toTexture(place), 0.0);
  vec3 shown = depth > 0.0 || isHitMap ? gain * stored.rgb : background;
  float width = hasPoints ? toWidth(texelFetch(colors, ivec2(toTexture(place) * imageSize), 0).a) : 0.0;
  if (eyeDome && depth > 0.0) {
    shown *= hasPoints && width > 0.0 ? eyeDomeOnPoints(depth, width) : eyeDomeLight(depth);
  }
  if (hasSensor && depth > 0.0) {
    // The depth is that of the middle of a pixel of the picture, which may be coarser than the canvas.
    vec3 position = unproject((floor(place * imageSize) + 0.5) / imageSize, depth);
    // The sensor meets voxels. A point lies inside one, and a wide disc reaches farther in.
    float buried = width > 0.0 ? max(voxelSize, width * footprint(depth) / 2.0) : 0.0;
    shown = tint(shown, isSeen(position + clamp(sensorPosition - position, -buried, buried)));
  }
  color = vec4(shown, opacity);
}
