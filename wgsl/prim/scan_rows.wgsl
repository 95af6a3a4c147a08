// Replaces each row of a table by its exclusive prefix sum, one workgroup a row, and puts the rows' totals after
// the table. For short rows only: a long array is scanned by scan_totals, this kernel and scan_tiles.
#include lib/scan_tile.wgsl

struct Params { rows: u32, row_length: u32 }

var<storage, read_write> values: array<u32>;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let row = group_index(at.workgroup);
  let end = (row + 1u) * params.row_length;
  var carry = 0u;
  for (var start = row * params.row_length; start < end; start += TILE) {
    carry = scan_tile(me, start, end, carry);
  }
  if me.index == 0u { values[params.rows * params.row_length + row] = carry; }
}
