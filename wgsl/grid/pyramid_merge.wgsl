// Gives each cell a word from those of its children, of which it has at most eight. Words of 0 take no part.
#include lib/launch.wgsl

struct Params { cells: u32, merge: u32 }

var<storage, read> starts: array<u32>;
var<storage, read> words: array<u32>;
var<storage, read_write> merged: array<u32>;

const BLEND = 0u;
const BYTE_SHIFTS = vec4(0u, 8u, 16u, 24u);

// The rounded mean of each byte.
fn blend(start: u32, end: u32) -> u32 {
  var sums = vec4(0u);
  var count = 0u;
  for (var child = start; child < end; child++) {
    let word = words[child];
    sums += (vec4(word) >> BYTE_SHIFTS) & vec4(0xffu);
    count += min(word, 1u);
  }
  let means = ((sums + count / 2u) / max(count, 1u)) << BYTE_SHIFTS;
  return means.x | means.y | means.z | means.w;
}

// The most common word; of equally common ones, the first.
fn vote(start: u32, end: u32) -> u32 {
  var winner = 0u;
  var most = 0u;
  for (var child = start; child < end; child++) {
    let word = words[child];
    var votes = 0u;
    for (var other = child; other < end; other++) { votes += u32(words[other] == word); }
    if word != 0u && votes > most {
      winner = word;
      most = votes;
    }
  }
  return winner;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = thread_index(id);
  if cell >= params.cells { return; }
  if params.merge == BLEND {
    merged[cell] = blend(starts[cell], starts[cell + 1u]);
  } else {
    merged[cell] = vote(starts[cell], starts[cell + 1u]);
  }
}
