// Puts each voxel in its place among those of two grids that share none, and notes there where it came from.
#include lib/grid_pair.wgsl

var<storage, read_write> merged: array<i32>;
var<storage, read_write> origins: array<u32>;
var<storage, read_write> tags: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let cell = own_cell(row);
  let place = row + rows_before(cell, params.searched_count, params.searched_shift);
  merged[3u * place] = cell.x;
  merged[3u * place + 1u] = cell.y;
  merged[3u * place + 2u] = cell.z;
  origins[place] = row;
  tags[place] = params.tag;
}
