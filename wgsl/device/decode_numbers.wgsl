// Turns a field of each record into float64 coordinates, or float32 colours from 0 to 1.
#include lib/stored_numbers.wgsl

const INFINITY = 0x7f800000u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.threads { return; }
  let row = index / params.count;
  let value = index % params.count;
  let stored = load_field(place_of(params.taken, row, value * params.stored_bytes), params.stored_bytes);
  let at = place_of(params.given, row, 4u * params.words * value);
  if params.is_color == 0u {
    let coordinate = coordinate_of(select(stored, extend_sign(stored, params.stored_bytes), params.is_signed != 0u));
    store_field(at, coordinate.x);
    store_field(Place(at.word + 1u, 0u), coordinate.y);
  } else if params.stored_bytes < 4u {
    store_field(at, color_of(stored));
  } else if stored <= INFINITY { // a float that is neither negative nor NaN
    store_field(at, min(stored, ONE));
  } else if stored == SIGN {
    store_field(at, stored);
  }
}
