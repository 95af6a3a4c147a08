// Turns one scan's marks into log-odds and states, and clears them. A thread owns the 16 cells of one word.
#include lib/launch.wgsl

struct Params { words: u32, hit: i32, miss: i32, lowest: i32, highest: i32 }

var<storage, read_write> marks: array<u32>;
var<storage, read_write> states: array<u32>;
var<storage, read_write> log_odds: array<i32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let word = thread_index(id);
  if word >= params.words { return; }
  var marked = marks[word];
  if marked == 0u { return; }
  marks[word] = 0u;
  var packed = states[word];
  while marked != 0u {
    let shift = firstTrailingBit(marked) & ~1u;
    let cell = 16u * word + shift / 2u;
    let change = select(params.miss, params.hit, ((marked >> shift) & 2u) != 0u);
    let odds = clamp(log_odds[cell] + change, params.lowest, params.highest);
    log_odds[cell] = odds;
    packed = (packed & ~(3u << shift)) | (select(1u, 2u, odds >= 0) << shift);
    marked &= ~(3u << shift);
  }
  states[word] = packed;
}
