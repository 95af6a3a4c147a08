// One pass of the radix sort: moves keys and values to their places for one digit of at most 8 bits, and reads each only
// once. A tile is first put in order in shared memory, so that neighbouring threads write neighbouring words.
// With WIDE, the keys' other halves move too.
//
// There is no branch for the end of the keys: NVIDIA's compiler moves a load into the branch that uses it, and then each
// load waits for the one before.
#include lib/sort_look_back.wgsl
#include lib/sort_rank.wgsl
#include lib/sort_table.wgsl

struct Params {
  count: u32,
  kept_word: u32,  // if not 0, the word of the table that says how many keys the first pass kept
  first_word: u32, // of this pass in the table
  shift: u32,
  digit_mask: u32,
  values_are: u32, // STORED, POSITIONS, or 2 for both in one word
  position_bits: u32,
}

// The values start as the keys' own positions, which are never stored. If there is room, each carries a stored word
// in the bits above its position.
const STORED = 0u;
const POSITIONS = 1u;

var<storage, read> keys: array<u32>;
var<storage, read_write> sorted_keys: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> sorted_values: array<u32>;
#if WIDE
var<storage, read> halves: array<u32>;
var<storage, read_write> sorted_halves: array<u32>;
#endif

// Larger tiles write longer stretches. On NVIDIA, any more keys a thread leave registers for only one workgroup at a time.
#if ROOMY
const ITEMS = 21u;
#else
const ITEMS = 14u;
#endif
const TILE = THREADS * ITEMS;
const SHARED_WORDS = max(TEAMS * DIGITS, TILE + DIGITS);

alias Words = array<u32, ITEMS>;

// The second mask shows the compiler that a digit needs no bounds check.
fn digit_of(key: u32) -> u32 {
  return (key >> params.shift) & params.digit_mask & (DIGITS - 1u);
}

// A short tile is padded with the highest digit, so the padding sorts past the last key.
fn load_key(index: u32, count: u32) -> u32 {
  return select(0xffffffffu, keys[index], index < count);
}

fn load_values(first: u32, words: ptr<function, Words>) {
  *words = Words();
  if params.values_are != POSITIONS {
    #unroll
    for (var i = 0u; i < ITEMS; i++) {
      (*words)[i] = values[first + i * TEAM];
    }
  }
  if params.values_are != STORED {
    #unroll
    for (var i = 0u; i < ITEMS; i++) {
      (*words)[i] = ((*words)[i] << params.position_bits) + first + i * TEAM;
    }
  }
}

fn put_in_order(words: ptr<function, Words>, slot: ptr<function, Words>) {
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    set_shared((*slot)[i], (*words)[i]);
  }
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  let first = tile * TILE + me.index / TEAM * TEAM * ITEMS + me.index % TEAM;
  var count = params.count;
  if params.kept_word != 0u { count = atomicLoad(&table[params.kept_word]) - NEXT_PLACE; }
#if SUBGROUPS // Direct3D's older compiler allows no such return before a barrier, so there the tile is all padding
  if tile * TILE >= count { return; }
#endif

  var key: Words;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    key[i] = load_key(first + i * TEAM, count);
  }
  clear_counters(me);
  var slot: Words;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    slot[i] = rank_in_team(me, digit_of(key[i]));
  }
  var value: Words;
#if ROOMY // which has the registers to start on the values early
  load_values(first, &value);
#endif
  var in_earlier_teams: array<u32, TEAMS>;
  let in_tile = sum_teams(me, &in_earlier_teams);
  publish(tile + 1u, me.index, OWN_COUNT + in_tile);
  let first_slot = place_teams(me, &in_earlier_teams, in_tile);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    slot[i] += get_shared(counter_of(me, digit_of(key[i])));
  }

  // Looking back comes last, when the tiles before have most likely been counted.
  put_in_order(&key, &slot);
#if !ROOMY
  load_values(first, &value);
#endif
  look_back(me, tile, count, in_tile, first_slot);

  // Padding goes no further than one spare word after the keys.
  var place: Words;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    let sorted = get_shared(i * THREADS + me.index);
    place[i] = min(get_shared(TILE + digit_of(sorted)) + i * THREADS + me.index, params.count);
    sorted_keys[place[i]] = sorted;
  }
  put_in_order(&value, &slot);
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    sorted_values[place[i]] = get_shared(i * THREADS + me.index);
  }

#if WIDE
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    value[i] = halves[first + i * TEAM];
  }
  put_in_order(&value, &slot);
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    sorted_halves[place[i]] = get_shared(i * THREADS + me.index);
  }
#endif
}
