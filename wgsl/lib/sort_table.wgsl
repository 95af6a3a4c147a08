// The table through which the tiles of a sort tell each other their counts. It starts as zeros. Each pass has a row of
// DIGITS words that says where each digit's keys start, and then a row for each tile.
//
// A word carries its own state, so no reader depends on the order in which writes arrive. Later states are larger.
#include lib/sort_plan.wgsl

const UNKNOWN = 0u;
const OWN_COUNT = 1u;        // plus the tile's keys with this digit
const NEXT_PLACE = 0x10000u; // plus the place in the output after those keys

var<storage, read_write> table: array<atomic<u32>>;
