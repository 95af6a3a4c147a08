// Stores each node with its children's boxes. A child is a range of the sorted triangles, so the segment tree has its box.
#include lib/launch.wgsl
#include lib/bvh.wgsl
#include lib/spans.wgsl

struct Params { count: u32 }

var<storage, read> links: array<vec4u>;
var<storage, read> parents: array<u32>;
var<storage, read_write> nodes: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index + 1u >= params.count { return; }
  let link = links[index];
  let split = link.w;
  let left = span_of(min(index, link.z), split, params.count);
  let right = span_of(split + 1u, max(index, link.z), params.count);
  nodes[NODE_SIZE * index] = with_word(left.first.xyz, link.x);
  nodes[NODE_SIZE * index + 1u] = with_word(left.second.xyz, link.y);
  nodes[NODE_SIZE * index + 2u] = with_word(right.first.xyz, parents[index]);
  nodes[NODE_SIZE * index + 3u] = with_word(right.second.xyz, link.z);
}
