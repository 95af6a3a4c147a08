// Lists where the voxels start among the sorted keys, and finds their cells while that list is at hand.
#include lib/cell_rows.wgsl
#include lib/runs_list.wgsl

// A thread loads several keys before it works on any. Past the end, threads repeat the tile's last voxel.
const VOXELS_A_THREAD = 2u;

fn with_tile(me: Thread, listed: Listed) {
  for (var first = me.index; first < listed.count; first += VOXELS_A_THREAD * THREADS) {
    var keys: array<U64, VOXELS_A_THREAD>;
    #unroll
    for (var i = 0u; i < VOXELS_A_THREAD; i++) {
      keys[i] = key_at(start_of(min(first + i * THREADS, listed.count - 1u)));
    }
    #unroll
    for (var i = 0u; i < VOXELS_A_THREAD; i++) {
      write_cell(listed.first + min(first + i * THREADS, listed.count - 1u), keys[i]);
    }
  }
}
