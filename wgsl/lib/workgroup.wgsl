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

// The kernel declares kernel_main. naga's HLSL fills in a struct's subgroup values only if a parameter is such a value too.
@compute @workgroup_size(THREADS)
#if SUBGROUPS
fn main(at: Invocation, @builtin(subgroup_size) unused: u32) { kernel_main(at); }
#else
fn main(at: Invocation) { kernel_main(at); }
#endif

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
#if SUBGROUPS
  let width = me.width;
  var before = subgroupExclusiveAdd(value);
#else
  let width = 16u;
  set_shared(SUM_SCRATCH + me.index, value);
  workgroupBarrier();
  var before = 0u;
  for (var other = me.index & ~15u; other < me.index; other++) {
    before += get_shared(SUM_SCRATCH + other);
  }
  workgroupBarrier();
#endif
  let run = me.index / width;
  if me.index % width == width - 1u {
    set_shared(SUM_SCRATCH + run, before + value);
  }
  workgroupBarrier();
  var total = 0u;
  for (var other = 0u; other < THREADS / width; other++) {
    let sum = get_shared(SUM_SCRATCH + other);
    before += select(0u, sum, other < run);
    total += sum;
  }
  workgroupBarrier();
  return Sum(before, total);
}
