// Places a point, as wide as closes the surface at the finest level that is drawn around it.

// gaps.js describes it. A row holds 256.
uniform usampler2D gaps;
uniform int node;
// A place in the node's steps, and where the camera sees it.
uniform ivec3 anchor;
uniform vec3 anchorSeen;
uniform float stepSize;
uniform ivec3 firstKept;
uniform ivec3 lastKept;
uniform float widest;
uniform int firstNumber;

// Its steps along x, y and z, and its colour.
layout(location = 0) in ivec4 point;

// Its colour and its width in pixels or, if numbered, the bytes of its number.
flat out vec4 paint;
flat out float depth;
flat out float radius;

const int STEP_BITS = 28;
// A disc is this many gaps wide, and some pixels more, since points that lie at random leave pinholes.
const float OVERLAP = 1.6;
const float MARGIN = 1.2;

float gapAround(ivec3 steps) {
  uvec2 octant = uvec2(node, 0);
  for (int bit = STEP_BITS - 1; bit >= 0; bit--) {
    ivec3 side = steps >> bit & 1;
    int at = 8 * int(octant.x) + side.x + 2 * side.y + 4 * side.z;
    octant = texelFetch(gaps, ivec2(at & 255, at >> 8), 0).xy;
    if (octant.x == 0u) {
      break;
    }
  }
  return uintBitsToFloat(octant.y);
}

vec4 bytes(int word) {
  return vec4(ivec4(word) >> ivec4(0, 8, 16, 24) & 255) / 255.0;
}

void main() {
  vec3 seen = anchorSeen + toCamera * (vec3(point.xyz - anchor) * stepSize);
  depth = seen.z;
  float gap = gapAround(clamp(point.xyz, 0, (1 << STEP_BITS) - 1));
  float width = clamp(OVERLAP * gap / footprint(depth) + MARGIN, 1.5, widest);
  radius = width * footprint(depth) / 2.0;
  paint = numbered ? bytes(firstNumber + gl_VertexID) : vec4(bytes(point.w).rgb, toAlpha(width));
  gl_PointSize = width;
  bool kept = depth > near && all(greaterThanEqual(point.xyz, firstKept)) && all(lessThanEqual(point.xyz, lastKept));
  gl_Position = kept ? vec4(seen.xy * vec2(2, -2) / (imageSize * footprint(depth)), 0, 1) : vec4(0, 0, 2, 1);
}
