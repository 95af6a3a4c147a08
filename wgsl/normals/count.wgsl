// Counts the normals that are zero.
#include lib/launch.wgsl
#include lib/normals.wgsl

struct Params { count: u32 }

var<storage, read> normals: array<f32>;
var<storage, read_write> total: array<atomic<u32>>;

var<workgroup> zeros: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  if local == 0u { atomicStore(&zeros, 0u); }
  workgroupBarrier();
  let row = thread_index(id);
  if row < params.count && all(normal_at(row) == vec3(0.0)) { atomicAdd(&zeros, 1u); }
  workgroupBarrier();
  if local == 0u && atomicLoad(&zeros) > 0u { atomicAdd(&total[0], atomicLoad(&zeros)); }
}
