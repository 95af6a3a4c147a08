// Finds the nearest measured cells of each cell's row, to its west and east. A thread takes a row.
#include lib/gaps.wgsl
#include lib/real.wgsl

var<storage, read> cells: array<Real>;
var<storage, read_write> north: array<vec2u>;
var<storage, read_write> south: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.rows { return; }
  let first = row * params.columns;
  var found = vec2(NO_CELL);
  for (var x = 0u; x < params.columns; x++) {
    let cell = vec2(first + x, first + params.columns - 1u - x);
    found = select(found, cell, vec2(is_finite(cells[cell.x]), is_finite(cells[cell.y])));
    north[cell.x].x = found.x;
    south[cell.x].x = found.x;
    north[cell.y].y = found.y;
    south[cell.y].y = found.y;
  }
}
