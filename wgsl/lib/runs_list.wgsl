// Lists the positions that runs_mark marked. A tile's list is packed in shared memory, and written in one sweep.
// The kernel's params have `spans`, and it declares with_tile, which may do more with each tile's list.
#include lib/runs.wgsl

var<storage, read> marks: array<u32>;
var<storage, read> counts: array<u32>;
var<storage, read_write> starts: array<u32>;
var<storage, read_write> totals: array<u32>; // 0, the number of runs, and where the last one ends

const SHARED_WORDS = TILE;

// A tile's runs are those from `first` on among all.
struct Listed { first: u32, count: u32 }

// Where most keys start a run, the threads' lists lie 16 words apart. Shuffling each 32 words spreads them over all banks.
fn word_of(run: u32) -> u32 {
  return (run ^ (run / 32u % 32u)) % TILE;
}

fn start_of(run: u32) -> u32 {
  return get_shared(word_of(run));
}

fn list_tile(me: Thread, tile: u32, my_marks: u32, first: u32) -> Listed {
  let sum = workgroup_sum(me, countOneBits(my_marks));
  var left = my_marks;
  for (var run = sum.before; left != 0u; run++) {
    set_shared(word_of(run), tile * TILE + KEYS_A_THREAD * me.index + firstTrailingBit(left));
    left &= left - 1u;
  }
  workgroupBarrier();
  for (var run = me.index; run < sum.total; run += THREADS) {
    starts[first + run] = start_of(run);
  }
  return Listed(first, sum.total);
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let span = group_index(at.workgroup);
  let tiles = tiles_of(params.spans, span);
  var next_marks = marks[tiles.x * THREADS + me.index];
  var before = 0u;
  for (var other = me.index; other < span; other += 4u * THREADS) {
    #unroll
    for (var i = 0u; i < 4u; i++) {
      before += select(0u, counts[other + i * THREADS], other + i * THREADS < span);
    }
  }
  var runs = workgroup_sum(me, before).total;
  for (var tile = tiles.x; tile < tiles.y; tile++) {
    let my_marks = next_marks;
    next_marks = marks[min(tile + 1u, tiles.y - 1u) * THREADS + me.index];
    let listed = list_tile(me, tile, my_marks, runs);
    with_tile(me, listed);
    runs += listed.count;
    workgroupBarrier();
  }
  if span == params.spans.count - 1u && me.index == 0u {
    let end = counts[params.spans.count];
    starts[runs] = end;
    totals[0] = 0u;
    totals[1] = runs;
    totals[2] = end;
  }
}
