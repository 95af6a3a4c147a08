// Keys each border or link by the components at its ends, and turns its weight to their sides. One that lies within a
// component, or a link that weighs nothing, gets the void key.
#include lib/guides.wgsl

struct Params { count: u32, shift: u32 }

var<storage, read> ends: array<u32>;
var<storage, read> components: array<u32>;
var<storage, read_write> weights: array<i32>;
var<storage, read_write> low: array<u32>;
#if WIDE
var<storage, read_write> high: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
#if LINKS
  let at = index;
  let own = index / ALL_LINKS;
  let a = components[own];
  let b = components[select(ends[index], own, weights[at] == 0)];
#else
  let at = 2u * index;
  let a = components[ends[at]];
  let b = components[ends[at + 1u]];
#endif
  weights[at] *= side_of(a ^ b);
  let pair = u64_shift_left(U64(min(a, b) / 2u, 0u), params.shift) | U64(max(a, b) / 2u, 0u);
  let key = select(pair, U64(NONE), a / 2u == b / 2u);
  low[index] = key.x;
#if WIDE
  high[index] = key.y;
#endif
}
