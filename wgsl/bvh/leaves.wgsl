// Stores the triangles in sorted order. bvh/nodes.wgsl adds the parent of each leaf to its first triangle.
#include lib/bvh_input.wgsl
#include lib/splits.wgsl

struct Params { count: u32, geometries: u32 }

var<storage, read> splits: array<u32>; // each geometry's first triangle
var<storage, read> unseen: array<u32>; // a bit for each triangle
var<storage, read> order: array<u32>;
var<storage, read_write> triangles: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let leaf = thread_index(id);
  if leaf >= params.count { return; }
  let index = order[leaf];
  let triangle = input_triangle(index);
  let geometry = part_holding(index, params.geometries);
  triangles[3u * leaf] = with_word(triangle.a, geometry);
  triangles[3u * leaf + 1u] = with_word(triangle.b, (index - splits[geometry]) | ((unseen[index / 32u] >> (index % 32u)) << 31u));
  triangles[3u * leaf + 2u] = with_word(triangle.c, NONE);
}
