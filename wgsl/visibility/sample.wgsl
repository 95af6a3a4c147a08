// Picks each voxel's sample and marks its footprint, from points that are sorted by block. A thread takes one point.
#include lib/cell_place.wgsl
#include lib/launch.wgsl
#include lib/samples.wgsl
#include lib/splits.wgsl

struct Params { frame: Frame, count: u32, blocks: u32 }

var<storage, read> order: array<u32>;
var<storage, read> splits: array<u32>;
var<storage, read_write> samples: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = thread_index(id);
  if position >= params.count { return; }
  let steps = vec3u(place_of(order[position]).offset * SAMPLE_STEPS);
  let voxel = dot(steps >> vec3(8u), vec3(1u, 2u, 4u));
  let at = BLOCK_WORDS * part_holding(position, params.blocks) + voxel;
  let sample = sample_of(steps, voxel);
  // In a full voxel, few points get past the load.
  if sample > atomicLoad(&samples[at]) { atomicMax(&samples[at], sample); }
  let footprint = footprint_of(steps);
  if (footprint & ~atomicLoad(&samples[at + 8u])) != 0u { atomicOr(&samples[at + 8u], footprint); }
}
