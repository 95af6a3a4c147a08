// Covers a voxel's pixels, with one point (if sprites) or with the three faces that can be seen. voxel.frag finds the cube in them.

// For each cell, its place in the tile and its colour, a byte to a component. A row holds 256.
uniform usampler2D cells;
uniform int first;
uniform vec3 corner;
uniform float cellSize;
uniform vec3 clipMin;
uniform vec3 clipMax;

flat out vec3 low;
flat out vec3 high;
// The colours of the faces across x, y and z that look towards the eye.
flat out mat3 faces;

vec3 bytes(uint word) {
  return vec3(uvec3(word) >> uvec3(0, 8, 16) & 255u);
}

void coverWithPoint() {
  vec3 center = toCamera * (low + high) / 2.0;
  vec3 extent = (high - low) / 2.0;
  vec2 slope = orthographic ? vec2(0) : center.xy / center.z;
  mat3 axes = transpose(toCamera);
  vec2 reach = vec2(dot(extent, abs(axes[0] - slope.x * axes[2])), dot(extent, abs(axes[1] - slope.y * axes[2])));
  reach /= footprint(center.z - dot(extent, abs(axes[2])));
  vec2 pixel = center.xy / footprint(center.z);
  // Some drivers drop a point whose centre is outside the image, so it covers only the part inside.
  vec2 from = max(pixel - reach, -imageSize / 2.0);
  vec2 to = min(pixel + reach, imageSize / 2.0);
  gl_PointSize = max(to.x - from.x, to.y - from.y) + 0.25;
  gl_Position = vec4((from + to) * vec2(1, -1) / imageSize, any(greaterThan(from, to)) ? 2 : 0, 1);
}

void coverWithFaces(bvec3 nearIsHigh) {
  bvec3 isFar = bvec3(ivec3(gl_VertexID) >> ivec3(0, 1, 2) & 1);
  gl_Position = toClip(mix(low, high, notEqual(nearIsHigh, isFar)));
}

void main() {
  int voxel = first + (sprites ? gl_VertexID : gl_VertexID >> 3);
  uvec2 words = texelFetch(cells, ivec2(voxel & 255, voxel >> 8), 0).xy;
  vec3 cell = bytes(words.x);
  low = max(corner + cell * cellSize, clipMin);
  high = min(corner + (cell + 1.0) * cellSize, clipMax);
  vec3 albedo = bytes(words.y) / 255.0;
  vec3 sight = orthographic ? vec3(0, 0, 1) * toCamera : normalize(low + high);
  vec3 facing = -sign(sight);
  faces[0] = light(albedo, vec3(facing.x, 0, 0), sight);
  faces[1] = light(albedo, vec3(0, facing.y, 0), sight);
  faces[2] = light(albedo, vec3(0, 0, facing.z), sight);
  if (sprites) {
    coverWithPoint();
  } else {
    coverWithFaces(lessThan(sight, vec3(0)));
  }
  if (any(greaterThan(low, high))) {
    gl_Position = vec4(0, 0, 2, 1);
  }
}
