// One pass of the radix sort orders keys by one digit of at most 8 bits, in three launches:
// sort_count counts each tile's digits, scan_rows sums the counts along each digit, and sort_scatter moves the keys.
// No workgroup waits for another.
#include lib/launch.wgsl

struct Params { count: u32, tiles: u32, shift: u32, digit_mask: u32, first_pass: u32 }

// 15 keys a thread, and one more word for each digit, fill 16 KiB exactly.
const ITEMS = 15u;
const TILE = THREADS * ITEMS;
const DIGITS = 256u;

fn digit_of(key: u32) -> u32 {
  return (key >> params.shift) & params.digit_mask;
}
