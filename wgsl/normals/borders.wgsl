// Makes one border of each run of equal keys: its two components, the sum of its weights, and that of their magnitudes.
#include lib/keys.wgsl

struct Params { count: u32, shift: u32 }

var<storage, read> starts: array<u32>;
var<storage, read> order: array<u32>;
#if LINKS
var<storage, read> weights: array<i32>;
#else
var<storage, read> weights: array<vec2i>;
#endif
var<storage, read_write> ends: array<vec2u>;
var<storage, read_write> sums: array<vec2i>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let run = thread_index(id);
  if run >= params.count { return; }
  var sum = vec2(0);
  for (var at = starts[run]; at < starts[run + 1u]; at++) {
    let weight = weights[order[at]];
#if LINKS
    sum += vec2(weight, abs(weight));
#else
    sum += weight;
#endif
  }
  let key = key_of(starts[run]);
  ends[run] = vec2(u64_shift_right(key, params.shift).x, key.x & ((1u << params.shift) - 1u));
  sums[run] = sum;
}
