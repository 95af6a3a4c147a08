// Places a vertex of a mesh.

uniform vec3 origin;

layout(location = 0) in vec3 offset;
layout(location = 1) in vec4 vertexColor;

out vec3 position;
out vec3 albedo;

void main() {
  position = origin + offset;
  albedo = vertexColor.rgb;
  gl_Position = toClip(position);
}
