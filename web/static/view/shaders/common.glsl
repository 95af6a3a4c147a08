// The start of every shader. Positions are offsets from the eye, along the world's axes.
// program.js puts the version before this, and the booleans (orthographic, isHitMap and each shader's own) as constants.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;

// Its rows are right, down and forward.
uniform mat3 toCamera;
uniform vec2 imageSize;
// The width of a pixel; for a pinhole, at depth 1.
uniform float pixelSize;
uniform float near;

float footprint(float depth) {
  return orthographic ? pixelSize : pixelSize * depth;
}

vec4 toClip(vec3 position) {
  vec3 seen = toCamera * position;
  vec2 across = seen.xy * vec2(2, -2) / (imageSize * pixelSize);
  return orthographic ? vec4(across, 0, 1) : vec4(across, seen.z - 2.0 * near, seen.z);
}

// A place is in shares of the image's sides, from the top left.
vec3 unproject(vec2 place, float depth) {
  return vec3((place - 0.5) * imageSize * footprint(depth), depth) * toCamera;
}

// The depth buffer holds a logarithm, which is as precise for a far hill as for a near leaf. An orthographic
// picture may look closely at what is far, so there it holds the depth itself.
const float OCTAVES = 40.0;
const float FARTHEST = 16777216.0;

float toDepthBuffer(float depth) {
  return orthographic ? depth / (near * FARTHEST) : log2(depth / near) / OCTAVES;
}

// The picture that is being shown: the engine's, or the one drawn here, whose rows start at the bottom.
uniform sampler2D depths;

vec2 toTexture(vec2 place) {
  return isHitMap ? place : vec2(place.x, 1.0 - place.y);
}

// Gives 0 where the picture shows nothing.
float depthAt(vec2 place) {
  float stored = textureLod(depths, toTexture(place), 0.0).r;
  if (isHitMap) {
    return stored < 1e38 ? stored : 0.0;
  }
  return stored < 1.0 ? near * (orthographic ? stored * FARTHEST : exp2(stored * OCTAVES)) : 0.0;
}

// A drawn picture's alpha is 0 where it shows nothing, 1 on a voxel or a mesh, and on a point tells its width in pixels.
float toAlpha(float width) {
  return min(2.0 * width, 254.0) / 255.0;
}

float toWidth(float alpha) {
  return alpha < 1.0 ? alpha * 255.0 / 2.0 : 0.0;
}

uniform vec3 sun;
uniform vec3 up;

// Sky, a lamp at the eye and the sun, weighted as in the engine's pictures, so that one fades into the other.
vec3 light(vec3 albedo, vec3 normal, vec3 sight) {
  float ambient = 0.3 + 0.1 * dot(normal, up) - 0.2 * dot(normal, sight);
  float direct = 0.8 * max(dot(normal, sun), 0.0);
  vec3 lit = albedo * albedo * (ambient * vec3(0.95, 1, 1.08) + direct * vec3(1.05, 1, 0.91));
  return sqrt(lit - 0.65 * max(lit - 0.75, 0.0));
}

