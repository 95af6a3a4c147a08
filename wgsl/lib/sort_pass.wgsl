// One pass of the radix sort orders keys by one digit of at most 8 bits, in three launches:
// sort_count counts each tile's digits, scan_rows sums the counts along each digit, and sort_scatter moves the keys.
// No workgroup waits for another.
//
// These kernels have no branch for the end of the keys: NVIDIA's compiler moves a load into the branch that uses it,
// and then each load waits for the one before.
#include lib/launch.wgsl

struct Params {
  count: u32,
  tiles: u32,
  shift: u32,
  digit_mask: u32,
  one_row: u32,    // 1 if the table is so small that it was scanned as a whole
  values_are: u32, // STORED, POSITIONS, or 2 for both in one word
  position_bits: u32,
}

// The values start as the keys' own positions, which are never stored. If there is room, each carries a stored word
// in the bits above its position.
const STORED = 0u;
const POSITIONS = 1u;

// 15 keys a thread, and one more word for each digit, fill 16 KiB exactly.
const ITEMS = 15u;
const TILE = THREADS * ITEMS;
const DIGITS = 256u;

var<storage, read> keys: array<u32>;

// A short tile is padded with the highest digit, so the padding sorts past the last key.
fn load_key(index: u32) -> u32 {
  return select(0xffffffffu, keys[index], index < params.count);
}

// The second mask shows the compiler that a digit needs no bounds check.
fn digit_of(key: u32) -> u32 {
  return (key >> params.shift) & params.digit_mask & (DIGITS - 1u);
}
