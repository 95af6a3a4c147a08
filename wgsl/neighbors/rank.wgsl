// One round of a merge sort of each query's pairs: runs of `sorted_run` become twice as long. Each pair finds its own
// place, by counting those of the other run that rank before it. The round with LAST splits the pairs into the result.
#include lib/launch.wgsl
#include lib/u64.wgsl

struct Params { count: u32, sorted_run: u32 }

var<storage, read> starts: array<u32>;
var<storage, read> pairs: array<vec4u>;
#if LAST
var<storage, read_write> rows: array<u32>;
var<storage, read_write> squares: array<vec2u>;
#else
var<storage, read_write> merged: array<vec4u>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let pair = pairs[index];
  let start = starts[pair.w];
  let end = starts[pair.w + 1u];
  let own = (index - start) / params.sorted_run;
  let other = min(start + (own ^ 1u) * params.sorted_run, end);
  var low = other;
  var high = min(other + params.sorted_run, end);
  while low < high {
    let middle = low + (high - low) / 2u;
    let rival = pairs[middle];
    if u64_less(rival.xy, pair.xy) | (all(rival.xy == pair.xy) & (rival.z < pair.z)) { low = middle + 1u; } else { high = middle; }
  }
  let place = index - (own & 1u) * params.sorted_run + low - other;
#if LAST
  rows[place] = pair.z;
  squares[place] = pair.xy;
#else
  merged[place] = pair;
#endif
}
