// Puts a tile's keys in the order of one digit, keeping equal ones in their order.
//
// Each 16 neighbouring threads are a team, which holds a consecutive part of the tile and has a row of counters in
// shared memory. A team ranks one key from each member at a time. All add to their digit's counter at once: 1 to its
// upper half, and their own bit to its lower half. Read back, that word tells each how many such keys come before its own.
#include lib/sort_plan.wgsl
#include lib/workgroup.wgsl

const TEAM = 16u;
const TEAMS = 16u;
const ONE_KEY = 0x10000u;

fn team_barrier(me: Thread) {
#if SUBGROUPS
  if me.width >= TEAM {
    subgroupBarrier();
    return;
  }
#endif
  workgroupBarrier();
}

fn counter_of(me: Thread, digit: u32) -> u32 {
  return me.index / TEAM * DIGITS + digit;
}

fn clear_counters(me: Thread) {
  #unroll
  for (var team = 0u; team < TEAMS; team++) {
    set_shared(team * DIGITS + me.index, 0u);
  }
  workgroupBarrier();
}

fn rank_in_team(me: Thread, digit: u32) -> u32 {
  let counter = counter_of(me, digit);
  let member = me.index % TEAM;
  atomicAdd(&shared_words[counter], ONE_KEY + (1u << member));
  team_barrier(me);
  let word = get_shared(counter);
  team_barrier(me);
#if SUBGROUPS
  set_shared(counter, word - word % ONE_KEY);
  team_barrier(me);
#else
  atomicSub(&shared_words[counter], 1u << member); // sums commute, so the next key need not wait for this
#endif
  return word / ONE_KEY - countOneBits((word % ONE_KEY) >> member);
}

// Thread d serves digit d from here on. This turns its counters into the keys of earlier teams, and returns those of all.
fn sum_teams(me: Thread, in_earlier_teams: ptr<function, array<u32, TEAMS>>) -> u32 {
  workgroupBarrier();
  var in_tile = 0u;
  #unroll
  for (var team = 0u; team < TEAMS; team++) {
    (*in_earlier_teams)[team] = in_tile;
    in_tile += get_shared(team * DIGITS + me.index) / ONE_KEY;
  }
  return in_tile;
}

// Makes each counter its team's first slot for that digit in the ordered tile, and returns the digit's first slot.
fn place_teams(me: Thread, in_earlier_teams: ptr<function, array<u32, TEAMS>>, in_tile: u32) -> u32 {
  workgroupBarrier(); // the sum overwrites the last row
  let first_slot = workgroup_sum(me, in_tile).before;
  #unroll
  for (var team = 0u; team < TEAMS; team++) {
    set_shared(team * DIGITS + me.index, first_slot + (*in_earlier_teams)[team]);
  }
  workgroupBarrier();
  return first_slot;
}
