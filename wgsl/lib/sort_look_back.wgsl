// Finds where a tile's keys of each digit go, from what the tiles before it have put in the table. Thread d serves
// digit d. It adds up their own counts, latest first, until it meets one that knows its next place.
//
// No GPU but NVIDIA's promises that those tiles will run while this one waits. So the wait is bounded, and threads
// then count a silent tile's keys themselves ("Decoupled Fallback": Smith, Levien and Owens, SPAA 2025).

const PATIENCE = 256u; // reads that may find nothing new
const WINDOW = 4u;     // rows that are read at once

// The rows below `rows` are still to be added to `place`. Row 0 is the digits' starts, so that tile t has row t + 1.
struct LookBack { rows: u32, place: u32 }

fn word_of(row: u32, digit: u32) -> u32 {
  return params.first_word + row * DIGITS + digit;
}

fn publish(row: u32, digit: u32, word: u32) {
  if digit <= params.digit_mask { atomicMax(&table[word_of(row, digit)], word); }
}

fn read_back(digit: u32, start: LookBack) -> LookBack {
  var look = start;
  for (var waits = 0u; look.rows > 0u && waits < PATIENCE;) {
    var words: array<u32, WINDOW>;
    #unroll
    for (var i = 0u; i < WINDOW; i++) {
      words[i] = atomicLoad(&table[word_of(max(look.rows, i + 1u) - i - 1u, digit)]);
    }
    waits += u32(words[0] == UNKNOWN);
    var goes_on = true;
    #unroll
    for (var i = 0u; i < WINDOW; i++) {
      let is_place = words[i] >= NEXT_PLACE;
      goes_on &= words[i] != UNKNOWN;
      look.place += select(0u, words[i] - select(OWN_COUNT, NEXT_PLACE, is_place), goes_on);
      look.rows = select(look.rows, select(look.rows - 1u, 0u, is_place), goes_on);
      goes_on &= !is_place;
    }
  }
  return look;
}

// Counts a tile's keys with this thread's digit. It takes no barrier: Direct3D's older compiler allows none in a loop whose
// length depends on data, and Mesa's software driver takes a subgroup's for one of the whole workgroup.
fn count_for(me: Thread, tile: u32, count: u32) -> u32 {
  var found = 0u;
#if SUBGROUPS
  // No API promises that the lanes meet again after waiting for different times.
  if subgroupAdd(1u) == me.width {
    // Each lane loads a key, and ballots tell which of them agree with a thread's digit in every bit.
    for (var i = me.lane; i < TILE; i += me.width) {
      let digit = digit_of(load_key(tile * TILE + i, count));
      var lanes = subgroupBallot(digit / me.width == me.subgroup);
      for (var bit = 1u; bit < me.width; bit *= 2u) {
        lanes &= subgroupBallot((digit & bit) != 0u) ^ vec4(select(0xffffffffu, 0u, (me.lane & bit) != 0u));
      }
      found += dot(countOneBits(lanes), vec4(1u));
    }
    return found;
  }
#endif
  for (var i = 0u; i < TILE; i++) {
    found += u32(digit_of(load_key(tile * TILE + i, count)) == me.index);
  }
  return found;
}

// Leaves in shared memory, after the tile, what to add to a slot of each digit to get its place in the output.
fn look_back(me: Thread, tile: u32, count: u32, in_tile: u32, first_slot: u32) {
  var look = LookBack(select(0u, tile + 1u, me.index <= params.digit_mask), 0u);
  loop {
    look = read_back(me.index, look);
#if SUBGROUPS
    let rows = subgroupMax(look.rows);
#else
    let rows = look.rows;
#endif
    if rows == 0u { break; }
    let in_silent_tile = count_for(me, rows - 2u, count);
    publish(rows - 1u, me.index, OWN_COUNT + in_silent_tile);
    if look.rows == rows { look = LookBack(rows - 1u, look.place + in_silent_tile); }
  }
  publish(tile + 1u, me.index, NEXT_PLACE + look.place + in_tile);
  set_shared(TILE + me.index, look.place - first_slot);
  workgroupBarrier();
}
