// The triangles as the host gives them: three indices each into one array of vertices.
#include lib/launch.wgsl
#include lib/bvh.wgsl

var<storage, read> vertices: array<f32>;
var<storage, read> corners: array<u32>;

fn input_vertex(corner: u32) -> vec3f {
  let at = 3u * corners[corner];
  return vec3(vertices[at], vertices[at + 1u], vertices[at + 2u]);
}

fn input_triangle(index: u32) -> Triangle {
  return Triangle(input_vertex(3u * index), input_vertex(3u * index + 1u), input_vertex(3u * index + 2u), 0u, 0u, false);
}
