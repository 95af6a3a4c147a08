// Lights either side of a triangle, within the clip box.

uniform vec3 clipMin;
uniform vec3 clipMax;

in vec3 position;
in vec3 albedo;

out vec4 color;

void main() {
  vec3 normal = normalize(cross(normalize(dFdx(position)), normalize(dFdy(position))));
  float depth = (toCamera * position).z;
  if (depth < near || any(lessThan(position, clipMin)) || any(greaterThan(position, clipMax))) {
    discard;
  }
  vec3 sight = orthographic ? vec3(0, 0, 1) * toCamera : normalize(position);
  color = light(albedo, faceforward(normal, sight, normal), sight);
  gl_FragDepth = toDepthBuffer(depth);
}
