// Marks the rows whose value lies in a range of keys: its bits, flipped so that they sort like it.
#include lib/marks.wgsl
#include lib/operand.wgsl

struct Params { marking: Marks, field: Field, flips: U64, flips_if_negative: U64, low: U64, high: U64 }

var<storage, read> values: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.marking.count { return; }
  let words = words_of(params.field, row);
  let bits = bits_of(params.field, row, vec2(values[words.x], values[words.y]));
  let key = bits ^ params.flips ^ select(params.flips_if_negative, U64(0u), u64_is_zero(bits & top_bit_of(params.field)));
  join_mark(params.marking, row, !u64_less(key, params.low) & !u64_less(params.high, key));
}
