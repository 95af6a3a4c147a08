// A return of the sensor.

flat in float opacity;

out vec4 color;

void main() {
  color = vec4(1, 0.93, 0.55, opacity);
}
