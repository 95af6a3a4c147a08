// A disc that falls away from the eye towards its rim, so that where discs overlap a pixel shows the nearest point.

flat in vec4 paint;
flat in float depth;
flat in float radius;

out vec4 color;

void main() {
  vec2 across = 2.0 * gl_PointCoord - 1.0;
  float outwards = dot(across, across);
  if (outwards > 1.0) {
    discard;
  }
  color = paint;
  gl_FragDepth = toDepthBuffer(depth + radius * outwards);
}
