// Reads a finished hierarchy.
#include lib/bvh.wgsl

var<storage, read> nodes: array<vec4u>;
var<storage, read> triangles: array<vec4u>;

fn load_node(index: u32) -> Node {
  let a = nodes[4u * index];
  let b = nodes[4u * index + 1u];
  let c = nodes[4u * index + 2u];
  let d = nodes[4u * index + 3u];
  return Node(Box(xyz(a), xyz(b)), Box(xyz(c), xyz(d)), a.w, b.w, c.w, d.w);
}

fn load_triangle(index: u32) -> Triangle {
  let a = triangles[3u * index];
  let b = triangles[3u * index + 1u];
  let c = triangles[3u * index + 2u];
  return Triangle(xyz(a), xyz(b), xyz(c), a.w, b.w & 0x7fffffffu, c.w, b.w > 0x7fffffffu);
}
