// Gives the bits of the mean brightness of what a picture shows, or 0 if it shows nothing.

uniform sampler2D colors;

out uvec2 bits;

void main() {
  const int SIDE = 32;
  vec2 sums = vec2(0);
  for (int i = 0; i < SIDE * SIDE; i++) {
    vec2 place = (vec2(i % SIDE, i / SIDE) + 0.5) / float(SIDE);
    if (depthAt(place) > 0.0) {
      sums += vec2(dot(textureLod(colors, toTexture(place), 0.0).rgb, vec3(1)), 1);
    }
  }
  bits = uvec2(floatBitsToUint(sums.x / max(sums.y, 1.0)), 0);
}
