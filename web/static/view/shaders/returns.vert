// Places a return of the sensor, unless the picture has something in front of it.

uniform vec3 sensorPosition;
uniform float pixelRatio;
uniform float voxelSize;
// Neighbouring returns lie x times their range plus y apart.
uniform vec2 dotGap;

layout(location = 0) in vec3 offset;

flat out float opacity;

void main() {
  vec3 position = sensorPosition + offset;
  gl_Position = toClip(position);
  gl_PointSize = max(1.0, 1.8 * pixelRatio);
  float depth = (toCamera * position).z;
  // Crowded returns are faint, so that together they do not hide what they lie on.
  opacity = clamp(0.35 * (dotGap.x * length(offset) + dotGap.y) / footprint(depth), 0.02, 0.9);
  float surface = depthAt(0.5 + vec2(0.5, -0.5) * gl_Position.xy / gl_Position.w);
  // It lies on the surface, where a pixel spans a stretch of depth and a coarse cell stands proud.
  if (surface > 0.0 && depth > surface + 6.0 * footprint(depth) + voxelSize) {
    gl_Position = vec4(0, 0, 2, 1);
  }
}
