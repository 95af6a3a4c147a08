// Finds where a tile's keys of each digit go, from what the tiles before it have put in the table. Thread d serves
// digit d. It adds up their own counts, latest first, until it meets one that knows its next place.
//
// No GPU but NVIDIA's promises that those tiles will run while this one waits. So the wait is bounded, and the workgroup
// then counts a silent tile's keys itself ("Decoupled Fallback": Smith, Levien and Owens, SPAA 2025).

const PATIENCE = 64u; // reads that may find nothing new
const WINDOW = 4u;    // rows that are read at once

// The kernel leaves DIGITS + 1 words of shared memory free from here on.
const SILENT_ROW = TILE + DIGITS;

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

fn count_for(me: Thread, tile: u32) -> u32 {
  set_shared(TILE + me.index, 0u);
  workgroupBarrier();
  for (var i = me.index; i < TILE; i += THREADS) {
    atomicAdd(&shared_words[TILE + digit_of(keys[tile * TILE + i])], 1u);
  }
  set_shared(SILENT_ROW, 0u);
  workgroupBarrier();
  return get_shared(TILE + me.index);
}

// Leaves after the tile what to add to a slot of each digit to get its place in the output. SILENT_ROW must start as 0.
fn look_back(me: Thread, tile: u32, in_tile: u32, first_slot: u32) {
  var look = LookBack(select(0u, tile + 1u, me.index <= params.digit_mask), 0u);
  loop {
    look = read_back(me.index, look);
    if look.rows > 0u {
      atomicMax(&shared_words[SILENT_ROW], look.rows - 1u);
    } else {
      publish(tile + 1u, me.index, NEXT_PLACE + look.place + in_tile);
      set_shared(TILE + me.index, look.place - first_slot);
    }
    workgroupBarrier();
    let silent = get_shared(SILENT_ROW);
    if silent == 0u { return; }
    let count = count_for(me, silent - 1u);
    publish(silent, me.index, OWN_COUNT + count);
    if look.rows == silent + 1u { look = LookBack(silent, look.place + count); }
  }
}
