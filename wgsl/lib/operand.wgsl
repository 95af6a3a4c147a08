// One value in each row of a column, in its stored type. Values of under four bytes share words.
#include lib/u64.wgsl

// Kind is NumPy's letter for the type, and 0 for a constant. Bit, if set, is the one that a flag has in a byte.
struct Field { width: u32, component: u32, bytes: u32, kind: u32, bit: u32, unused: u32, padding: vec2u }

const CONSTANT = 0u;
const FLOAT = 102u;
const SIGNED = 105u;

// Returns the first and the last word that a row's value lies in.
fn words_of(field: Field, row: u32) -> vec2u {
  let index = row * field.width + field.component;
  if field.bytes == 8u { return vec2(2u * index, 2u * index + 1u); }
  return vec2(index >> (2u - (field.bytes >> 1u)));
}

// Picks the value's bits from the contents of those words.
fn bits_of(field: Field, row: u32, contents: vec2u) -> U64 {
  if field.bytes == 8u { return contents; }
  let byte = ((row * field.width + field.component) * field.bytes) & 3u;
  let bits = (contents.x >> (8u * byte)) & (0xffffffffu >> (32u - 8u * field.bytes));
  return U64(select(bits, u32((bits & field.bit) != 0u), field.bit != 0u), 0u);
}

fn top_bit_of(field: Field) -> U64 {
  return u64_shift_left(U64(1u, 0u), 8u * field.bytes - 1u);
}
