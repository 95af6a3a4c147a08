// Records what each thread gets from the two things that our kernels do with subgroups: sums, and the sort's ranks.
#include lib/sort_rank.wgsl

struct Params { digit_mask: u32 }

var<storage, read> operands: array<u32>;
var<storage, read_write> answers: array<vec4u>;

const SHARED_WORDS = TEAMS * DIGITS;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let value = operands[me.index];
  let sum = workgroup_sum(me, value);
  clear_counters(me);
  let first_rank = rank_in_team(me, value & params.digit_mask);
  let second_rank = rank_in_team(me, (value >> 8u) & params.digit_mask);
  answers[me.index] = vec4(sum.before, sum.total, first_rank, second_rank);
}
