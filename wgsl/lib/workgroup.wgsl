// A workgroup's shared memory and a prefix sum across its threads. The kernel sets SHARED_WORDS. The sum is taken within
// each subgroup, or else each run of 16 threads, and then every thread adds up the runs before its own.
#include lib/launch.wgsl

struct Invocation {
  @builtin(workgroup_id) workgroup: vec3u,
#if SUBGROUPS
  @builtin(subgroup_id) subgroup: u32,
  @builtin(num_subgroups) subgroups: u32,
  @builtin(subgroup_invocation_id) lane: u32,
#else
  @builtin(local_invocation_index) local: u32,
#endif
}

// The kernel declares kernel_main.
@compute @workgroup_size(THREADS)
fn main(at: Invocation) { kernel_main(at); }

// Without subgroups on the device, each 32 neighbouring threads stand in for one.
struct Thread { index: u32, subgroup: u32, lane: u32, width: u32 }

// The remainders change nothing, but show the compiler that indices into shared memory need no bounds check.
fn this_thread(at: Invocation) -> Thread {
#if SUBGROUPS
  // Some drivers report a subgroup_size wider than the lanes that they really fill.
  let width = THREADS / at.subgroups;
  return Thread((at.subgroup * width + at.lane) % THREADS, at.subgroup, at.lane, width);
#else
  return Thread(at.local % THREADS, at.local / 32u, at.local % 32u, 32u);
#endif
}

// One array serves every phase of a kernel, since WebGPU promises only 16 KiB.
var<workgroup> shared_words: array<atomic<u32>, SHARED_WORDS>;

fn get_shared(at: u32) -> u32 { return atomicLoad(&shared_words[at]); }
fn set_shared(at: u32, value: u32) { atomicStore(&shared_words[at], value); }

// workgroup_sum overwrites the words from here on.
const SUM_SCRATCH = SHARED_WORDS - THREADS;

struct Sum { before: u32, total: u32 }

// Sums value over the threads before this one, and over all. Every thread must call it; it ends with a barrier.
fn workgroup_sum(me: Thread, value: u32) -> Sum {
  var runs = Sum(); // of those before this thread's, and of all
#if SUBGROUPS
  let before = subgroupExclusiveAdd(value);
  if me.lane == me.width - 1u { set_shared(SUM_SCRATCH + me.subgroup, before + value); }
  workgroupBarrier();
  // One loop over subgroupAdd could serve all widths, but with that NVIDIA's driver 580 gets scan_rows wrong.
  if me.width >= 16u {
    let sum = select(0u, get_shared(SUM_SCRATCH + me.lane), me.lane < THREADS / me.width);
    runs = Sum(subgroupAdd(select(0u, sum, me.lane < me.subgroup)), subgroupAdd(sum));
  } else {
    for (var run = 0u; run < THREADS / me.width; run++) {
      let sum = get_shared(SUM_SCRATCH + run);
      runs = Sum(runs.before + select(0u, sum, run < me.subgroup), runs.total + sum);
    }
  }
#else
  set_shared(SUM_SCRATCH + me.index, value);
  workgroupBarrier();
  var before = 0u;
  #unroll
  for (var other = 0u; other < 15u; other++) {
    before += select(0u, get_shared(SUM_SCRATCH + me.index / 16u * 16u + other), other < me.index % 16u);
  }
  if me.index % 16u == 15u { set_shared(SUM_SCRATCH + me.index, before + value); }
  workgroupBarrier();
  #unroll
  for (var run = 0u; run < 16u; run++) {
    let sum = get_shared(SUM_SCRATCH + 16u * run + 15u);
    runs = Sum(runs.before + select(0u, sum, run < me.index / 16u), runs.total + sum);
  }
#endif
  workgroupBarrier();
  return Sum(runs.before + before, runs.total);
}
