// Binary search among a grid's rows, which are sorted by z, y, x.

var<storage, read> searched: array<i32>;

fn searched_cell(row: u32) -> vec3i {
  return vec3(searched[3u * row], searched[3u * row + 1u], searched[3u * row + 2u]);
}

fn precedes(a: vec3i, b: vec3i) -> bool {
  return select(select((a.x < b.x), (a.y < b.y), a.y != b.y), (a.z < b.z), a.z != b.z);
}

// How many of the rows come before cell, once they are moved by shift.
fn rows_before(cell: vec3i, rows: u32, shift: vec3i) -> u32 {
  var low = 0u;
  var high = rows;
  while low < high {
    let middle = (low + high) / 2u;
    if precedes(searched_cell(middle) + shift, cell) { low = middle + 1u; } else { high = middle; }
  }
  return low;
}

fn holds(cell: vec3i, rows: u32, shift: vec3i) -> bool {
  let row = rows_before(cell, rows, shift);
  if row == rows { return false; }
  return all(searched_cell(row) + shift == cell);
}
