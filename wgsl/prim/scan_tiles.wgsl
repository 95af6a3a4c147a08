// Scans each tile of an array from the sum of the tiles before it, and appends the total: a long scan's last step.
#include lib/scan_tile.wgsl

struct Params { count: u32 }

var<storage, read_write> values: array<u32>;
var<storage, read> totals: array<u32>;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  let carry = scan_tile(me, tile * TILE, params.count, totals[tile]);
  if me.index == 0u && (tile + 1u) * TILE >= params.count { values[params.count] = carry; }
}
