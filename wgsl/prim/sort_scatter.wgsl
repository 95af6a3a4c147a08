// Moves each tile's keys and values to their places for this pass's digit. The tile is first put in order in shared
// memory, so that neighbouring threads write neighbouring words. With WIDE, the keys' other halves move too.
#include lib/sort_rank.wgsl

var<storage, read> table: array<u32>;
var<storage, read_write> sorted_keys: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> sorted_values: array<u32>;
#if WIDE
var<storage, read> halves: array<u32>;
var<storage, read_write> sorted_halves: array<u32>;
#endif

const SHARED_WORDS = TILE + DIGITS;

// Turns the counters into each row's first slot in the ordered tile, and leaves after the tile what to add to a slot
// of each digit to get its place in the output. Thread d serves digit d.
fn place_digits(me: Thread, in_earlier_tiles: u32, in_all_tiles: u32) {
  var in_earlier_rows: array<u32, ROWS>;
  var in_tile = 0u;
  #unroll
  for (var row = 0u; row < ROWS; row++) {
    in_earlier_rows[row] = in_tile;
    in_tile += get_shared(row * DIGITS + me.index);
  }
  let first_slot = workgroup_sum(me, in_tile).before;
  let first_place = workgroup_sum(me, in_all_tiles).before + in_earlier_tiles;
  #unroll
  for (var row = 0u; row < ROWS; row++) {
    set_shared(row * DIGITS + me.index, first_slot + in_earlier_rows[row]);
  }
  set_shared(TILE + me.index, first_place - first_slot);
  workgroupBarrier();
}

// Passes the threads' words through shared memory: on return, word i is the one in slot i * THREADS + me.index.
fn reorder(me: Thread, words: ptr<function, array<u32, ITEMS>>, slot: ptr<function, array<u32, ITEMS>>) {
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    set_shared((*slot)[i], (*words)[i]);
  }
  workgroupBarrier();
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    (*words)[i] = get_shared(i * THREADS + me.index);
  }
}

fn load_values(first: u32, stride: u32, words: ptr<function, array<u32, ITEMS>>) {
  *words = array<u32, ITEMS>();
  if params.values_are != POSITIONS {
    #unroll
    for (var i = 0u; i < ITEMS; i++) {
      (*words)[i] = values[first + i * stride];
    }
  }
  if params.values_are != STORED {
    #unroll
    for (var i = 0u; i < ITEMS; i++) {
      (*words)[i] = ((*words)[i] << params.position_bits) + first + i * stride;
    }
  }
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  let first = tile * TILE + me.subgroup * me.width * ITEMS + me.lane;
  var word: array<u32, ITEMS>;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    word[i] = load_key(first + i * me.width);
  }
  // Loaded now, they arrive while the keys are ranked.
  var in_earlier_tiles = 0u;
  var in_all_tiles = 0u;
  if me.index <= params.digit_mask {
    in_earlier_tiles = table[me.index * params.tiles + tile];
    in_all_tiles = select(table[(params.digit_mask + 1u) * params.tiles + me.index], 0u, params.one_row == 1u);
  }
  #unroll
  for (var i = 0u; i < RANK_WORDS; i++) {
    set_shared(i * THREADS + me.index, 0u);
  }
  workgroupBarrier();

  var slot: array<u32, ITEMS>;
  for (var turn = 0u; turn < turns(me); turn++) {
#if SUBGROUPS
    if me.subgroup % turns(me) == turn {
#else
    {
#endif
      #unroll
      for (var i = 0u; i < ITEMS; i++) {
        slot[i] = rank_in_row(me, digit_of(word[i]));
      }
    }
    workgroupBarrier();
  }
  place_digits(me, in_earlier_tiles, in_all_tiles);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    slot[i] += get_shared(counter_at(me, digit_of(word[i])));
  }

  // All padding goes to one spare word after the keys.
  var place: array<u32, ITEMS>;
  reorder(me, &word, &slot);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    place[i] = min(get_shared(TILE + digit_of(word[i])) + i * THREADS + me.index, params.count);
    sorted_keys[place[i]] = word[i];
  }

  load_values(first, me.width, &word);
  reorder(me, &word, &slot);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    sorted_values[place[i]] = word[i];
  }

#if WIDE
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    word[i] = halves[first + i * me.width];
  }
  reorder(me, &word, &slot);
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    sorted_halves[place[i]] = word[i];
  }
#endif
}
