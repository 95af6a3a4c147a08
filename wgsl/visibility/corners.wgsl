// Lists the eight corners of each block as points. Sorted, they give the cells, and the blocks around each.
#include lib/launch.wgsl
#include lib/samples.wgsl

struct Params { count: u32 }

var<storage, read> blocks: array<i32>;
var<storage, read_write> corners: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let at = 3u * (index / 8u);
  let corner = vec3f(vec3(blocks[at], blocks[at + 1u], blocks[at + 2u])) + vec3f(corner_at(index % 8u));
  corners[3u * index] = corner.x;
  corners[3u * index + 1u] = corner.y;
  corners[3u * index + 2u] = corner.z;
}
