// Each voxel of one grid is looked for in another. The shifts bring both to the same origin.
#include lib/launch.wgsl
#include lib/find_cell.wgsl

struct Params { shift: vec3i, count: u32, searched_shift: vec3i, searched_count: u32, tag: u32 }

var<storage, read> cells: array<i32>;

fn own_cell(row: u32) -> vec3i {
  return vec3(cells[3u * row], cells[3u * row + 1u], cells[3u * row + 2u]) + params.shift;
}
