// Sums each tile of an array: the first step of a long scan.
#include lib/scan_tile.wgsl

struct Params { count: u32 }

var<storage, read_write> values: array<u32>;
var<storage, read_write> totals: array<u32>;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  var mine = 0u;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    let index = tile * TILE + i * THREADS + me.index;
    mine += select(0u, values[index], index < params.count);
  }
  let total = workgroup_sum(me, mine).total;
  if me.index == 0u { totals[tile] = total; }
}
