// Finds each cell's commonest label. A run is the sorted votes for one label in one cell. A cell's first run gets the
// cell and its winner, and its other runs get -1 twice.
#include lib/launch.wgsl

struct Params { runs: u32 }

var<storage, read> low: array<u32>;
var<storage, read> high: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read_write> winners: array<i32>;

fn cell_of(run: u32) -> u32 {
  let vote = starts[run];
  return (high[vote] << 16u) | (low[vote] >> 16u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let first = thread_index(id);
  if first >= params.runs { return; }
  let cell = cell_of(first);
  var winner = vec2(-1);
  if first == 0u || cell_of(max(first, 1u) - 1u) != cell {
    var most = 0u;
    for (var run = first; run < params.runs; run++) {
      if cell_of(run) != cell { break; }
      let vote = starts[run];
      let votes = starts[run + 1u] - vote;
      if votes > most {
        most = votes;
        winner = vec2(i32(cell), i32(low[vote] & 0xffffu));
      }
    }
  }
  winners[2u * first] = winner.x;
  winners[2u * first + 1u] = winner.y;
}
