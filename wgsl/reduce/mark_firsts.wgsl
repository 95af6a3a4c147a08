// Marks the first point of each voxel that has no marked one. Places is the exclusive sum of the marks.
#include lib/launch.wgsl

struct Params { voxels: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> places: array<u32>;
var<storage, read_write> marks: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let voxel = thread_index(id);
  if voxel >= params.voxels { return; }
  let start = splits[voxel];
  if places[splits[voxel + 1u]] == places[start] { marks[start] = 1u; }
}
