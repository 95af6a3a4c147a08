// Records what each lane gets from each subgroup operation that our kernels use.
#include lib/workgroup.wgsl

struct Params { stride: u32 }

var<storage, read> operands: array<u32>;
var<storage, read_write> answers: array<vec4u>;

const SHARED_WORDS = THREADS;

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let value = operands[me.index];
  let sum = workgroup_sum(me, value);
  answers[4u * me.index] = vec4(me.width, me.lane, sum.before, sum.total);
#if SUBGROUPS
  answers[4u * me.index + 1u] = subgroupBallot(true);
  answers[4u * me.index + 2u] = subgroupBallot((value & 1u) != 0u);
  let shuffled = subgroupShuffle(value, (me.lane * params.stride + 1u) % me.width);
  answers[4u * me.index + 3u] = vec4(shuffled, subgroupExclusiveAdd(value), 0u, 0u);
#endif
}
