// Counts the digits of each tile in shared memory, and writes them to table[digit][tile]. Summed along each digit, that
// tells a tile how many such keys go before its own.
#include lib/sort_pass.wgsl

var<storage, read_write> table: array<u32>;

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let tile = params.tiles - 1u - group_index(workgroup); // backwards, so the scatter starts on what is in the cache
  var key: array<u32, ITEMS>;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    key[i] = load_key(tile * TILE + i * THREADS + me);
  }
  atomicStore(&counts[me], 0u);
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    atomicAdd(&counts[digit_of(key[i])], 1u);
  }
  workgroupBarrier();
  if me <= params.digit_mask { table[me * params.tiles + tile] = atomicLoad(&counts[me]); }
}
