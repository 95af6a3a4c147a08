// Reads a finished hierarchy.
#include lib/bvh_triangles.wgsl
#include lib/turns.wgsl

var<storage, read> nodes: array<vec4u>;
var<storage, read> triangles: array<vec4u>;

fn load_node(index: u32) -> Node {
  let a = nodes[4u * index];
  let b = nodes[4u * index + 1u];
  let c = nodes[4u * index + 2u];
  return Node(xyz(a), unpack_steps(a.w), b.xyz, c.xyz, nodes[4u * index + 3u], b.w, c.w);
}

fn parent_of(link: u32) -> u32 {
  if link < LEAF { return nodes[4u * link + 2u].w; }
  return triangles[3u * (link % MORE) + 2u].w;
}
