// Places a vertex of a mesh.

uniform vec3 origin;

layout(location = 0) in vec3 offset;
layout(location = 1) in vec4 vertexColor;
layout(location = 2) in vec3 vertexNormal;

out vec3 position;
out vec3 albedo;
out vec3 smoothNormal;

void main() {
  position = origin + offset;
  albedo = vertexColor.rgb;
  smoothNormal = vertexNormal;
  gl_Position = toClip(position);
}
