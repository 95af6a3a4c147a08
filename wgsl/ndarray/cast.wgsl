// Converts between two different types, in integers: to the nearest float, or toward zero to an integer.
// Floats saturate, with NaN as zero, and integers wrap.
#include lib/launch.wgsl
#include lib/tensor_narrow.wgsl

struct Params { count: u32, source_type: u32, result_type: u32 }

var<storage, read> source: array<u32>;
var<storage, read_write> results: array<u32>;

const FLOAT32 = 0u;
const FLOAT64 = 1u;
const INT32 = 2u;
const UINT32 = 3u;
const INT64 = 4u;
const BOOL = 5u;

fn is_wide(kind: u32) -> bool { return kind == FLOAT64 || kind == INT64; }

// Returns value i as a float64 or an int64.
fn widened(i: u32) -> U64 {
  if is_wide(params.source_type) { return U64(source[2u * i], source[2u * i + 1u]); }
  let word = source[i];
  if params.source_type != FLOAT32 { return U64(word, select(0u, 0xffffffffu, params.source_type == INT32 && word >= SIGN)); }
  if (word & ~SIGN) >= 0x7f800000u { return F64(word << 29u, (word >> 3u) | (word & SIGN) | 0x7ff00000u); }
  return f64_from_f32(word);
}

fn saturated(p: Parts) -> U64 {
  let negative = p.sign != 0u;
  var limit = select(U64(0xffffffffu, ~SIGN), U64(0u, SIGN), negative);
  if params.result_type == INT32 { limit = U64(select(~SIGN, SIGN, negative), 0u); }
  if params.result_type == UINT32 { limit = U64(select(0xffffffffu, 0u, negative), 0u); }
  var size = u64_shift_right(u64_shift_left(p.significand, 1u), u32(clamp(1 - p.exponent, 0, 63)));
  if p.exponent > 1 || u64_less(limit, size) { size = limit; }
  return select(size, u64_sub(U64(0u), size), negative);
}

fn from_float(a: F64) -> U64 {
  let size = a & F64(0xffffffffu, ~SIGN);
  let nan = u64_less(F64(0u, 0x7ff00000u), size);
  switch params.result_type {
    case FLOAT64: { return a; }
    case FLOAT32: { return U64(select(f32_pack(f64_unpack(a)), 0x7fc00000u, nan)); }
    case BOOL: { return U64(u32(!u64_is_zero(size))); }
    default: { return select(saturated(f64_unpack(a)), U64(0u), nan); }
  }
}

fn from_integer(a: U64) -> U64 {
  let size = select(a, u64_sub(U64(0u), a), a.y >= SIGN);
  let halvings = size.y >> 31u;
  let p = Parts(a.y & SIGN, i32(halvings), u64_shift_right(size, halvings));
  switch params.result_type {
    case FLOAT64: { return f64_pack(p); }
    case FLOAT32: { return U64(f32_pack(p)); }
    case BOOL: { return U64(u32(!u64_is_zero(a))); }
    default: { return a; }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  var value = widened(i);
  if params.source_type <= FLOAT64 { value = from_float(value); } else { value = from_integer(value); }
  if is_wide(params.result_type) {
    results[2u * i] = value.x;
    results[2u * i + 1u] = value.y;
  } else {
    results[i] = value.x;
  }
}
