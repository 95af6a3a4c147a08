// One triangle that covers the canvas.

out vec2 place;

void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
  place = 0.5 + vec2(0.5, -0.5) * gl_Position.xy;
}
