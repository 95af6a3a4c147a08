// Meets the pixel's ray with a voxel's box.

flat in vec3 low;
flat in vec3 high;
flat in mat3 faces;

out vec4 color;

void main() {
  vec2 across = (gl_FragCoord.xy - imageSize / 2.0) * vec2(pixelSize, -pixelSize);
  vec3 origin = orthographic ? vec3(across, 0) * toCamera : vec3(0);
  vec3 direction = vec3(orthographic ? vec2(0) : across, 1) * toCamera;
  // An orthographic ray along an axis would divide by zero.
  direction = mix(direction, vec3(1e-12), lessThan(abs(direction), vec3(1e-12)));
  vec3 toLow = (low - origin) / direction;
  vec3 toHigh = (high - origin) / direction;
  vec3 entries = min(toLow, toHigh);
  vec3 exits = max(toLow, toHigh);
  float depth = max(entries.x, max(entries.y, entries.z));
  // Faces cover just the cube. Testing them as well would open cracks where the two disagree.
  if (depth < near || (sprites && depth > min(exits.x, min(exits.y, exits.z)))) {
    discard;
  }
  color = vec4(mix(mix(faces[2], faces[1], bvec3(depth == entries.y)), faces[0], bvec3(depth == entries.x)), 1);
  gl_FragDepth = toDepthBuffer(depth);
}
