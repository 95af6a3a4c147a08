// Fields of rows that may start at any byte, as in a file's records or a column of small integers. Neighbouring fields
// share words, so they are stored by an atomic OR into memory that starts as zeros.
#include lib/launch.wgsl

var<storage, read> source: array<u32>;
var<storage, read_write> moved: array<atomic<u32>>;

// A field lies offset bytes into rows that are stride bytes apart, from some row on.
struct Side { row: u32, stride: u32, offset: u32, unused: u32 }

// A byte's number would not fit in 32 bits.
struct Place { word: u32, shift: u32 }

fn place_of(side: Side, row: u32, byte: u32) -> Place {
  let own = side.row + row;
  let rest = (own & 3u) * side.stride + side.offset + byte;
  return Place((own >> 2u) * side.stride + (rest >> 2u), 8u * (rest & 3u));
}

// Loads 1 to 4 bytes.
fn load_field(at: Place, bytes: u32) -> u32 {
  var value = source[at.word] >> at.shift;
  if at.shift + 8u * bytes > 32u { value |= source[at.word + 1u] << (32u - at.shift); }
  return value & (0xffffffffu >> (32u - 8u * bytes));
}

fn store_field(at: Place, value: u32) {
  let low = value << at.shift;
  let high = (value >> 1u) >> (31u - at.shift);
  if low != 0u { atomicOr(&moved[at.word], low); }
  if high != 0u { atomicOr(&moved[at.word + 1u], high); }
}

fn extend_sign(value: u32, bytes: u32) -> u32 {
  let unused = 32u - 8u * bytes;
  return u32(i32(value << unused) >> unused);
}
