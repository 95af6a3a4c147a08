// Stores coordinates or colours as integers in a field of each record. It flags a value that is out of range or,
// unless it may round, one that would not be read back as it is.
#include lib/stored_numbers.wgsl

var<storage, read_write> misfit: array<u32>;

const INFINITY = 0x7f800000u;
// The high word of 1.5 * 2^52. Adding that leaves no room for a fraction, and puts the nearest integer in the low word.
const WHOLE_NUMBERS = 0x43380000u;

struct Stored { value: u32, fits: bool }

fn store_coordinate(coordinate: F64, finite: bool) -> Stored {
  let steps = f64_mul(software_sub(coordinate, params.bias), params.inverse);
  let rounded = software_sub(steps, F64(0u, WHOLE_NUMBERS | SIGN));
  let in_range = rounded.y == WHOLE_NUMBERS - (rounded.x >> 31u);
  return Stored(rounded.x, finite && in_range && (params.rounds != 0u || all(coordinate_of(rounded.x) == coordinate)));
}

fn store_color(color: u32) -> Stored {
  let fixed = f64_to_fixed(f64_mul(f64_from_f32(select(min(color, ONE), 0u, color > INFINITY)), params.inverse));
  let level = u32(fixed.whole) + (fixed.fraction >> 31u);
  return Stored(level, params.rounds != 0u || color_of(level) == color);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.threads { return; }
  let row = index / params.count;
  let value = index % params.count;
  let at = place_of(params.taken, row, 4u * params.words * value).word;
  let low = source[at];
  let high = source[at + params.words - 1u];
  var stored: Stored;
  if params.is_color != 0u {
    stored = store_color(low);
  } else {
    let exponent = select(INFINITY, 0x7ff00000u, params.words == 2u);
    stored = store_coordinate(select(f64_from_f32(low), F64(low, high), params.words == 2u), (high & exponent) != exponent);
  }
  if !stored.fits { misfit[0] = 1u; }
  store_field(place_of(params.given, row, value * params.stored_bytes), stored.value);
}
