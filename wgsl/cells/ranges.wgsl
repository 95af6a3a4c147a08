// Gives each key the number of its range: how many of some ascending limits it has reached. A void key stays void.
#include lib/keys.wgsl

struct Params { count: u32, limits: u32 }

var<storage, read> limits: array<vec2u>;
var<storage, read_write> ranges: array<u32>;

const VOID = 0xffffffffu;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let key = key_of(index);
  var reached = 0u;
  var end = params.limits;
  while reached < end {
    let middle = (reached + end) / 2u;
    if u64_less(key, limits[middle]) { end = middle; } else { reached = middle + 1u; }
  }
#if WIDE
  ranges[index] = select(reached, VOID, key.y == VOID);
#else
  ranges[index] = select(reached, VOID, key.x == VOID);
#endif
}
