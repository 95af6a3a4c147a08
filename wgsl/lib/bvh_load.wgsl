// Reads a finished hierarchy.
#include lib/capsules.wgsl

var<storage, read> nodes: array<vec4u>;
var<storage, read> triangles: array<vec4u>;

fn load_node(index: u32) -> Node {
  let a = nodes[NODE_SIZE * index];
  let b = nodes[NODE_SIZE * index + 1u];
  let c = nodes[NODE_SIZE * index + 2u];
  let d = nodes[NODE_SIZE * index + 3u];
  return Node(Box(xyz(a), xyz(b)), Box(xyz(c), xyz(d)), a.w, b.w, d.w);
}

fn load_capsule(node: u32, side: u32) -> Capsule {
  let a = bitcast<vec4f>(nodes[capsule_index(node, side)]);
  let b = bitcast<vec4f>(nodes[capsule_index(node, side) + 1u]);
  return Capsule(a.xyz, a.w, b.xyz, b.w);
}

fn parent_of(link: u32) -> u32 {
  if link < LEAF { return nodes[NODE_SIZE * link + 2u].w; }
  return triangles[3u * (link % MORE) + 2u].w;
}

fn load_triangle(index: u32) -> Triangle {
  let a = triangles[3u * index];
  let b = triangles[3u * index + 1u];
  let c = triangles[3u * index + 2u];
  return Triangle(xyz(a), xyz(b), xyz(c), a.w, b.w & 0x7fffffffu, b.w > 0x7fffffffu);
}
