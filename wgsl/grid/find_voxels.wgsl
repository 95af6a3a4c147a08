// Marks the voxels that the other grid holds, if the tag is 1, or lacks, if it is 0.
#include lib/grid_pair.wgsl

var<storage, read_write> marks: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  marks[row] = u32(u32(holds(own_cell(row), params.searched_count, params.searched_shift)) == params.tag);
}
