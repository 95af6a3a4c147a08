// Gives the bits of the depth at a place or, since scans have gaps, of the closest hit around it.

uniform vec2 probed;

out uvec2 bits;

void main() {
  const int TRIES = 64;
  const float GOLDEN_ANGLE = 2.39996;
  float depth = 0.0;
  for (int i = 0; i < TRIES && depth == 0.0; i++) {
    float turn = GOLDEN_ANGLE * float(i);
    depth = depthAt(probed + sqrt(float(i)) * vec2(cos(turn), sin(turn)) / imageSize);
  }
  bits = uvec2(floatBitsToUint(depth), 0);
}
