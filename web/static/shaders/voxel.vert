#version 300 es
// Places one corner of one voxel. Corner 0 is nearest the eye; the three faces around it are all that can be seen.

uniform highp isampler2D cells;
uniform highp sampler2D colors;
uniform int batch;
uniform int count;
// The eye, in cells. Whole cells are subtracted as integers, so no precision is lost far from the origin.
uniform ivec3 eyeCell;
uniform vec3 eyeFraction;
// Takes an offset from the eye to clip x, clip y and depth.
uniform mat3 projection;
uniform float near;

flat out vec3 albedo;
flat out vec3 towardsEye;
out vec3 fromNearCorner;
out float depth;

void main() {
  int voxel = min(gl_InstanceID * batch + (gl_VertexID >> 3), count - 1);
  int width = textureSize(cells, 0).x;
  ivec2 texel = ivec2(voxel % width, voxel / width);
  ivec3 cell = texelFetch(cells, texel, 0).xyz - eyeCell;
  ivec3 nearCorner = ivec3(lessThan(vec3(cell) + 0.5, eyeFraction));
  ivec3 corner = (ivec3(gl_VertexID) >> ivec3(0, 1, 2)) & 1;
  vec3 clip = projection * (vec3(cell + (corner ^ nearCorner)) - eyeFraction);

  albedo = texelFetch(colors, texel, 0).rgb;
  towardsEye = vec3(2 * nearCorner - 1);
  fromNearCorner = vec3(corner);
  depth = clip.z;
  gl_Position = vec4(clip.xy, clip.z - 2.0 * near, clip.z);
}
