// Marks the sorted points whose row has neither a NaN nor the mark for a missing value.
#include lib/launch.wgsl

struct Params { mark: vec2u, count: u32, width: u32, words: u32, is_float: u32, has_mark: u32 }

var<storage, read> order: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> marks: array<u32>;

const MAGNITUDE = 0x7fffffffu;

// A value of one word is in high alone.
fn is_missing(low: u32, high: u32) -> bool {
  let mark = select(vec2(0u, params.mark.x), params.mark, params.words == 2u);
  let infinity = select(0x7f800000u, 0x7ff00000u, params.words == 2u);
  let is_nan = ((high & MAGNITUDE) | min(low, 1u)) > infinity;
  let are_zeros = ((high | mark.y) & MAGNITUDE) == 0u && (low | mark.x) == 0u;
  let is_marked = all(vec2(low, high) == mark) || (params.is_float != 0u && are_zeros);
  return (params.is_float != 0u && is_nan) || (params.has_mark != 0u && is_marked);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = thread_index(id);
  if position >= params.count { return; }
  var missing = false;
  for (var channel = 0u; channel < params.width; channel++) {
    let at = (order[position] * params.width + channel) * params.words;
    missing |= is_missing(select(0u, values[at], params.words == 2u), values[at + params.words - 1u]);
  }
  marks[position] = u32(!missing);
}
