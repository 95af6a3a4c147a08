// Turns the nearest measured cells of each row into those of two quadrants. A thread takes a column.
#include lib/gaps.wgsl

var<storage, read_write> nearest: array<vec2u>;

// So many rows are loaded at once, which the thread then waits for together.
const BATCH = 8u;

fn cell_in(line: u32, column: u32) -> u32 {
  return select(line, params.rows - 1u - line, params.northward == 1u) * params.columns + column;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = thread_index(id);
  if column >= params.columns { return; }
  var best = vec2(NO_CELL);
  var steps = vec2(FAR);
  for (var first = 0u; first < params.rows; first += BATCH) {
    var in_row: array<vec2u, BATCH>;
#unroll
    for (var i = 0u; i < 8u; i++) {
      in_row[i] = nearest[cell_in(min(first + i, params.rows - 1u), column)];
    }
#unroll
    for (var i = 0u; i < 8u; i++) {
      if first + i < params.rows {
        let cell = cell_in(first + i, column);
        let across = select(vec2(cell - in_row[i].x, in_row[i].y - cell), vec2(FAR), in_row[i] == vec2(NO_CELL));
        best = select(best, in_row[i], across <= steps + 1u);
        steps = min(across, steps + 1u);
        nearest[cell] = best;
      }
    }
  }
}
