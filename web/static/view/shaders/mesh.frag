// Lights either side of a triangle, within the clip box.

uniform vec3 clipMin;
uniform vec3 clipMax;

in vec3 position;
in vec3 albedo;
// It shrinks to nothing towards a crease.
in vec3 smoothNormal;

out vec4 color;

void main() {
  vec3 face = normalize(cross(normalize(dFdx(position)), normalize(dFdy(position))));
  float depth = (toCamera * position).z;
  if (depth < near || any(lessThan(position, clipMin)) || any(greaterThan(position, clipMax))) {
    discard;
  }
  vec3 sight = orthographic ? vec3(0, 0, 1) * toCamera : normalize(position);
  face = faceforward(face, sight, face);
  vec3 normal = sign(dot(smoothNormal, face)) * smoothNormal + (1.0 - length(smoothNormal)) * face;
  color = vec4(light(albedo, normalize(normal), sight), 1);
  gl_FragDepth = toDepthBuffer(depth);
}
