// One value of each point, less an origin, as the float32 that a user's kernel reads. What is missing becomes NaN.
#include lib/launch.wgsl
#include lib/operand_number.wgsl

// The values go to those from at on.
struct Params { field: Field, origin: F64, missing: U64, has_missing: u32, rows: u32, at: u32, unused: u32 }

var<storage, read> column: array<u32>;
var<storage, read_write> values: array<u32>;

const NAN = 0x7fc00000u;

fn single_of(bits: U64) -> u32 {
  if params.has_missing != 0u && all(bits == params.missing) { return NAN; }
  var number = number_of(params.field, bits);
  if !ieee_is_zero(params.origin) { number = ieee_sub(number, params.origin); }
  return select(ieee_to_f32(number), NAN, ieee_is_nan(number));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.rows { return; }
  let words = words_of(params.field, row);
  values[params.at + row] = single_of(bits_of(params.field, row, vec2(column[words.x], column[words.y])));
}
