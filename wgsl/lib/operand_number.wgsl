// The value of an operand as a float64.
#include lib/ieee.wgsl
#include lib/operand.wgsl

fn number_of(field: Field, bits: U64) -> F64 {
  if field.kind == FLOAT { return select(ieee_from_f32(bits.x), bits, field.bytes == 8u); }
  let top = top_bit_of(field);
  let is_negative = (field.kind == SIGNED) & !u64_is_zero(bits & top);
  let magnitude = select(bits, u64_sub(u64_shift_left(top, 1u), bits), is_negative);
  let shift = magnitude.y >> 31u;
  return f64_round(Parts(select(0u, SIGN, is_negative), i32(shift), shift_right_sticky(magnitude, shift)));
}
