// Lists the positions that runs_mark marked. A tile's list is packed in shared memory, then written in one sweep.
#include lib/workgroup.wgsl

struct Params { unused: u32 }

var<storage, read> marks: array<u32>;
var<storage, read> tile_offsets: array<u32>;
var<storage, read_write> starts: array<u32>;

const SHARED_WORDS = 16u * THREADS;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  let thread = tile * THREADS + me.index;
  let offset = tile_offsets[tile];
  var mine = marks[thread];
  let sum = workgroup_sum(me, countOneBits(mine));
  for (var slot = sum.before; mine != 0u; slot++) {
    set_shared(slot, 16u * thread + firstTrailingBit(mine));
    mine &= mine - 1u;
  }
  workgroupBarrier();
  for (var slot = me.index; slot < sum.total; slot += THREADS) {
    starts[offset + slot] = get_shared(slot);
  }
}
