// Lists the marked octants of each block, which are 2^level cells wide, as the next round's blocks.
#include lib/launch.wgsl

struct Params { count: u32, level: u32 }

var<storage, read> blocks: array<u32>;
var<storage, read> owners: array<u32>;
var<storage, read> masks: array<u32>;
var<storage, read> places: array<u32>;
var<storage, read_write> next_blocks: array<u32>;
var<storage, read_write> next_owners: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let block = thread_index(id);
  if block >= params.count { return; }
  var at = places[block];
  for (var mask = masks[block]; mask != 0u; mask &= mask - 1u) {
    next_owners[at] = owners[block];
    for (var axis = 0u; axis < 3u; axis++) {
      next_blocks[3u * at + axis] = blocks[3u * block + axis] + (((firstTrailingBit(mask) >> axis) & 1u) << params.level);
    }
    at++;
  }
}
