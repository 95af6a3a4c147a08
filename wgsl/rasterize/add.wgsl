// Adds each point to the totals of its cell, which internal/spatial/rasterize/totals.go explains.
#include lib/ieee.wgsl
#include lib/launch.wgsl
#include lib/raster_points.wgsl
#include lib/wide.wgsl

struct Params { count: u32, step: u32, words: u32, flips: u32, is_double: u32, fraction_bits: u32 }

var<storage, read> places: array<vec4u>;
var<storage, read> values: array<vec2u>;
var<storage, read_write> totals: array<atomic<u32>>;

// Atomics have 32 bits, so a key of two words takes two launches.
const HIGH_WORD = 0u;
const LOW_WORD = 1u;
const COUNT = 2u;

fn key_of(value: F64, steps: u32) -> U64 {
  let flips = params.flips ^ select(0u, 0xffffffffu, value.y >= SIGN);
  let top = select(SIGN, 0u, value.y >= SIGN);
  if params.is_double != 0u { return value ^ U64(flips, flips ^ top); }
  return U64(steps, ieee_to_f32(value) ^ flips ^ top);
}

// Whoever raises the high word clears the low one, which was that of a smaller key.
fn raise_high_word(at: u32, word: u32) {
  let high = at + params.words - 1u;
  if atomicLoad(&totals[high]) >= word { return; }
  let before = atomicMax(&totals[high], word);
  if (before < word) & (high != at) { atomicStore(&totals[at], 0u); }
}

fn raise_low_word(at: u32, key: U64) {
  let held = U64(atomicLoad(&totals[at]), atomicLoad(&totals[at + 1u]));
  if (held.y == key.y) & (held.x < key.x) { atomicMax(&totals[at], key.x); }
}

// Rounds towards zero.
fn in_units(value: F64) -> Wide {
  let p = f64_unpack(value);
  let shift = p.exponent + i32(params.fraction_bits);
  let magnitude = wide_shift_left(Wide(u64_shift_right(p.significand, u32(clamp(-shift, 0, 63))), 0u, 0u), u32(max(shift, 0)));
  return select(magnitude, wide_negate(magnitude), p.sign != 0u);
}

// Whoever makes a word wrap carries into the next, so the sum is right once all threads are done.
fn add_wide(at: u32, addend: Wide) {
  var carry = 0u;
  #unroll
  for (var i = 0u; i < 4u; i++) {
    let word = addend[i] + carry;
    carry = u32(word < carry);
    if word != 0u { carry = u32(atomicAdd(&totals[at + i], word) > ~word); }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let place = places[row];
  let value = values[row];
  if place.x != NUMBERED { return; }
  let at = place.z * params.words;
  switch params.step {
    case HIGH_WORD: { raise_high_word(at, key_of(value, place.w).y); }
    case LOW_WORD: { raise_low_word(at, key_of(value, place.w)); }
    case COUNT: { atomicAdd(&totals[at], 1u); }
    default: {
      add_wide(at, in_units(value));
      let steps = select(0u, place.w, params.words == 8u);
      add_wide(at + 4u, Wide(1u, steps & 0xffffu, steps & 0xffff0000u, 0u));
    }
  }
}
