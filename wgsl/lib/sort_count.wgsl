// Counts the digits of all passes of a sort in one go, so a kernel that makes keys can count them on the way.
// Its params have `digits`. With WIDE, keys have a high half.
#include lib/sort_plan.wgsl
#include lib/sort_table.wgsl
#include lib/u64.wgsl
#include lib/workgroup.wgsl

#if WIDE
const PASSES = 8u;
#else
const PASSES = 4u;
#endif
const SHARED_WORDS = PASSES * DIGITS + THREADS;

fn start_counting(me: Thread) {
  #unroll
  for (var i = 0u; i < PASSES; i++) {
    set_shared(i * DIGITS + me.index, 0u);
  }
  workgroupBarrier();
}

fn count_key(key: U64) {
  #unroll
  for (var i = 0u; i < PASSES; i++) {
    let field = params.digits.fields[i / 4u][i % 4u];
    atomicAdd(&shared_words[i * DIGITS + ((key[i / 4u] >> (field % 32u)) & (field / 256u % DIGITS))], 1u);
  }
}

// The sum of all workgroups' prefix sums is the prefix sum of all counts, so no kernel has to scan the table.
// Exactly one workgroup must be the first.
fn add_counts_to_table(me: Thread, is_first: bool) {
  workgroupBarrier();
  for (var turn = 0u; turn < PASSES; turn++) {
    let mask = params.digits.fields[turn / 4u][turn % 4u] / 256u;
    if mask == 0u { return; }
    let before = workgroup_sum(me, get_shared(turn * DIGITS + me.index)).before;
    if me.index <= mask { atomicAdd(&table[turn * params.digits.pass_words.x + me.index], before + select(0u, NEXT_PLACE, is_first)); }
  }
}
