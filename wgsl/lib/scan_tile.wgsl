// An exclusive prefix sum over one tile of the kernel's array `values`, in place. Each thread sums a few neighbouring
// values, and a sum across the workgroup tells it what came before them.
#include lib/workgroup.wgsl

const SHARED_WORDS = THREADS;
const ITEMS = 8u;
const TILE = THREADS * ITEMS;

// Scans values[start..] up to one tile or to end, counting from carry, and returns the next tile's carry.
fn scan_tile(me: Thread, start: u32, end: u32, carry: u32) -> u32 {
  let first = start + me.index * ITEMS;
  var before: array<u32, ITEMS>;
  var mine = 0u;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    before[i] = mine;
    mine += select(0u, values[first + i], first + i < end);
  }
  let sum = workgroup_sum(me, mine);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    if first + i < end { values[first + i] = carry + sum.before + before[i]; }
  }
  return carry + sum.total;
}
