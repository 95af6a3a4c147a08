// Records what each thread gets from what our kernels do with subgroups: sums, a maximum, ballots and the sort's ranks.
#include lib/sort_rank.wgsl

struct Params { digit_mask: u32 }

var<storage, read> operands: array<u32>;
var<storage, read_write> answers: array<vec4u>;

const SHARED_WORDS = TEAMS * DIGITS;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let value = operands[me.index];
  var sum = workgroup_sum(me, value);
#if SUBGROUPS
  let upper_odd_lanes = subgroupBallot(me.lane >= me.width / 2u) & subgroupBallot(me.lane % 2u == 1u);
  let found = vec3(subgroupAdd(1u), subgroupMax(me.lane), dot(countOneBits(upper_odd_lanes), vec4(1u)));
  sum.total ^= u32(any(found != vec3(me.width, me.width - 1u, me.width / 4u)));
#endif
  clear_counters(me);
  let first_rank = rank_in_team(me, value & params.digit_mask);
  let second_rank = rank_in_team(me, (value >> 8u) & params.digit_mask);
  answers[me.index] = vec4(sum.before, sum.total, first_rank, second_rank);
}
