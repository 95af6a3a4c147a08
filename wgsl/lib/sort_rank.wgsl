// Ranks a tile's keys among those with the same digit, keeping their order.
//
// Shared memory starts with ROWS rows of digit counters. Each subgroup holds a consecutive part of the tile and counts
// in one row, a key from each lane at a time: the lanes find their peers (those with the same digit), and one of
// them advances the digit's counter for all.
#include lib/sort_pass.wgsl
#include lib/workgroup.wgsl

const ROWS = 8u;

fn counter_at(me: Thread, digit: u32) -> u32 {
  return (me.subgroup * me.width / 32u) % ROWS * DIGITS + digit;
}

#if SUBGROUPS

const RANK_WORDS = 8u;

// Subgroups narrower than 32 share a row, and take turns at it.
fn turns(me: Thread) -> u32 {
  return max(32u / me.width, 1u);
}

fn count_lanes(lanes: vec4u) -> u32 {
  return dot(countOneBits(lanes), vec4(1u));
}

fn rank_in_row(me: Thread, digit: u32) -> u32 {
  var peers = subgroupBallot(true);
  #unroll
  for (var bit = 0u; bit < 8u; bit++) {
    let is_set = (digit & (1u << bit)) != 0u;
    peers &= subgroupBallot(is_set) ^ vec4(select(0xffffffffu, 0u, is_set));
  }
  let word = vec4(0u, 1u, 2u, 3u);
  let part = select(vec4(0u), vec4((1u << (me.lane % 32u)) - 1u), word == vec4(me.lane / 32u));
  let earlier = count_lanes(peers & select(part, vec4(0xffffffffu), word < vec4(me.lane / 32u)));
  let lowest = firstTrailingBit(peers) | (32u * word); // all ones for a word without peers
  var counted = 0u;
  if earlier == 0u { counted = atomicAdd(&shared_words[counter_at(me, digit)], count_lanes(peers)); }
  return subgroupShuffle(counted, min(min(lowest.x, lowest.y), min(lowest.z, lowest.w))) + earlier;
}

#else

// Without ballots, each lane sets its bit in a word for its row and digit. Those words follow the counters.
const RANK_WORDS = 16u;

fn turns(me: Thread) -> u32 {
  return 1u;
}

fn rank_in_row(me: Thread, digit: u32) -> u32 {
  let counter = counter_at(me, digit);
  let lanes = counter + ROWS * DIGITS;
  let my_bit = 1u << me.lane;
  atomicOr(&shared_words[lanes], my_bit);
  workgroupBarrier();
  let peers = get_shared(lanes);
  let counted = get_shared(counter);
  workgroupBarrier();
  let earlier = countOneBits(peers & (my_bit - 1u));
  if earlier == 0u { set_shared(counter, counted + countOneBits(peers)); }
  atomicAnd(&shared_words[lanes], ~my_bit); // only our own bit: a peer may already be ranking its next key
  return counted + earlier;
}

#endif
