// Counts the digits of keys that another kernel has made. A workgroup takes several chunks, to add to the table less often.
#include lib/sort_count.wgsl

struct Params { digits: Digits, count: u32, chunks: u32 }

var<storage, read> low: array<u32>;
#if WIDE
var<storage, read> high: array<u32>;
#endif

const ITEMS = 4u;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let group = group_index(at.workgroup);
  start_counting(me);
  for (var chunk = group * params.chunks; chunk < (group + 1u) * params.chunks; chunk++) {
    let first = chunk * ITEMS * THREADS + me.index;
    var keys: array<U64, ITEMS>;
    #unroll
    for (var i = 0u; i < ITEMS; i++) {
      keys[i].x = low[first + i * THREADS];
#if WIDE
      keys[i].y = high[first + i * THREADS];
#endif
    }
    // A whole chunk has no branch for each key, since a compiler may move the key's load into that.
    if (chunk + 1u) * ITEMS * THREADS <= params.count {
      #unroll
      for (var i = 0u; i < ITEMS; i++) {
        count_key(keys[i]);
      }
    } else {
      #unroll
      for (var i = 0u; i < ITEMS; i++) {
        if first + i * THREADS < params.count { count_key(keys[i]); }
      }
    }
  }
  add_counts_to_table(me, group == 0u);
}
