#version 300 es
// Lights a voxel's face, and keeps its depth for relief.frag.
precision highp float;
precision highp int;

uniform float ambient;
uniform vec3 sun;

flat in vec3 albedo;
flat in vec3 towardsEye;
in vec3 fromNearCorner;
in float depth;

// Integers, since WebGL2 alone cannot draw to float textures.
out uvec2 surface;

void main() {
  vec3 d = fromNearCorner;
  int axis = d.x <= min(d.y, d.z) ? 0 : d.y <= d.z ? 1 : 2;
  // Stored at half brightness, so that a face may be brighter than white until the relief darkens it.
  uvec3 lit = uvec3(albedo * (ambient + towardsEye[axis] * sun[axis]) * 511.5 + 0.5);
  surface = uvec2(lit.r | lit.g << 10 | lit.b << 20, floatBitsToUint(1.0 / depth));
}
