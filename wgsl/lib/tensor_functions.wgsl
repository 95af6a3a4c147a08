// The functions of one float. Rounding and the square root are done in integers, and are exact. The sine and the
// exponential first bring their argument into a small range, since a GPU's own are good only there.
#include lib/tensor_value.wgsl

// Rounds a finite number to a whole one, as op says. Halves go away from zero.
fn f64_whole(a: F64, op: u32) -> F64 {
  let exponent = i32((a.y >> 20u) & 0x7ffu) - 1023;
  if exponent >= 52 || u64_is_zero(a & F64(0xffffffffu, ~SIGN)) { return a; }
  let outward = op == select(OP_Ceil, OP_Floor, a.y >= SIGN);
  if exponent < 0 { return F64(0u, (a.y & SIGN) | select(0u, 0x3ff00000u, outward || (op == OP_Round && exponent == -1))); }
  let unit = u64_shift_left(U64(1u, 0u), u32(52 - exponent));
  let fraction = u64_sub(unit, U64(1u, 0u));
  let push = select(select(U64(0u), fraction, outward), u64_shift_right(unit, 1u), op == OP_Round);
  return u64_add(a, push) & ~fraction;
}

// Finds the root of a positive number a bit at a time.
fn f64_root(a: F64) -> Parts {
  let p = f64_unpack(a);
  let odd = p.exponent & 1;
  var digits = u64_shift_left(p.significand, u32(2 - odd));
  var rest = U64(0u);
  var root = U64(0u);
  for (var bit = 0u; bit < 57u; bit++) {
    rest = u64_shift_left(rest, 2u) | U64(digits.y >> 30u, 0u);
    digits = u64_shift_left(digits, 2u);
    let trial = u64_shift_left(root, 2u) | U64(1u, 0u);
    let fits = !u64_less(rest, trial);
    rest = select(rest, u64_sub(rest, trial), fits);
    root = u64_shift_left(root, 1u) | U64(u32(fits), 0u);
  }
  return Parts(0u, (p.exponent - 2 + odd) / 2 - 25, root | U64(u32(!u64_is_zero(rest)), 0u));
}

#if DOUBLE

fn pack(p: Parts) -> Value { return f64_pack(p); }

#else

fn pack(p: Parts) -> Value { return f32_pack(p); }

// The sine of a, some quarter turns on. A GPU's own is only good near zero, so whole turns are taken off in integers.
fn sine(a: u32, quarters: u32) -> u32 {
  if !is_finite(a) { return NAN; }
  var x = narrow(a);
  var quadrant = 0u;
  let biased = magnitude(a) >> 23u;
  if biased >= 126u {
    // The bits of 1 / 2π, of which a window of 96 decides the fraction of a turn.
    var inverse = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
    let word = (biased - 118u) / 32u;
    let shift = (biased - 118u) % 32u;
    let window = U64(u64_shift_left(U64(inverse[word + 2u], inverse[word + 1u]), shift).y,
                     u64_shift_left(U64(inverse[word + 1u], inverse[word]), shift).y);
    let tail = u64_shift_left(U64(inverse[word + 3u], inverse[word + 2u]), shift).y;
    let significand = (a & 0x7fffffu) | 0x800000u;
    var turn = u64_multiply_add(window, significand, u64_product(tail, significand).y);
    if is_negative(a) { turn = u64_sub(U64(0u), turn); }
    quadrant = (turn.y + 0x20000000u) >> 30u;
    x = (f32(bitcast<i32>(turn.y - (quadrant << 30u))) + f32(turn.x) / 4294967296.0) * (6.283185307179586 / 4294967296.0);
  }
  quadrant += quarters;
  let s = x * x;
  let odd = x * (1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0)))));
  let even = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0))));
  return bitcast<u32>(select(odd, even, (quadrant & 1u) != 0u)) ^ ((quadrant & 2u) << 30u);
}

fn exponential(a: u32) -> u32 {
  if is_nan(a) { return a; }
  if magnitude(a) >= 0x43000000u { return select(INFINITY, 0u, is_negative(a)); }
  // Taking powers of two off first keeps the argument where a GPU is accurate, and the result from being flushed.
  let twos = round(narrow(a) * 1.4426950408889634);
  let nearly = pinned(fma(twos, -0.693145751953125, narrow(a))); // exact, since this part of ln 2 has few bits
  let rest = f64_unpack(widen(bitcast<u32>(exp(fma(twos, -1.42860682e-6, nearly)))));
  return f32_pack(Parts(0u, rest.exponent + i32(twos), rest.significand));
}

#endif

fn function_of(a: Value, op: u32) -> Value {
#if !DOUBLE
  if op == OP_Exp { return exponential(a); }
  if op == OP_Sin || op == OP_Cos { return sine(a, u32(op == OP_Cos)); }
#endif
  if op == OP_Sqrt && is_negative(a) && !is_zero(a) { return NAN; }
  if !is_finite(a) || is_zero(a) { return a; }
  if op == OP_Sqrt { return pack(f64_root(widen(a))); }
  return pack(f64_unpack(f64_whole(widen(a), op)));
}
