// Labels each core point with the root of its set. With the flag LAST it also finds each set's least row.
#include lib/launch.wgsl
#include lib/union_find.wgsl

struct Params { count: u32 }

const NONE = 0xffffffffu;

var<storage, read_write> labels: array<u32>;
#if LAST
var<storage, read> sorted: array<vec4u>;
var<storage, read_write> least_rows: array<atomic<u32>>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id);
  if at >= params.count || labels[at] == NONE { return; }
  let root = find_root(labels[at]);
  labels[at] = root;
#if LAST
  let row = sorted[at].w;
  if row < atomicLoad(&least_rows[root]) { atomicMin(&least_rows[root], row); } // the load spares a large set most of them
#endif
}
