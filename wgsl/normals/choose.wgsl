// Finds the rank of each component's best border. With JOIN, a component then takes the one across that as its parent.
// No two ranks are equal, so only a pair can choose each other, and its lower one stays a root.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> ends: array<vec2u>;
var<storage, read> weights: array<vec2i>;
var<storage, read> sizes: array<u32>;
var<storage, read_write> best: array<atomic<u32>>;
#if JOIN
var<storage, read_write> parents: array<u32>;
#endif

const BORDER_BITS = 25u;
const WEIGHT_PER_ROOT_SIZE = 32u;

// As border.rank in internal/spatial/normals/merge_cpu.go.
fn rank_of(number: u32, weight: vec2i, smaller_size: u32) -> u32 {
  let size = u32(abs(weight.x));
  let strength = size - min(size, (u32(weight.y) - size) / 2u);
  let enough_for = min(strength / WEIGHT_PER_ROOT_SIZE, 0xffffu);
  if enough_for * enough_for <= smaller_size { return 0u; }
  let top = firstLeadingBit(strength);
  return (((top << 2u) | ((strength >> (top - 2u)) & 3u)) << BORDER_BITS) | ((number * 0x9e3779b1u) & ((1u << BORDER_BITS) - 1u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let number = thread_index(id);
  if number >= params.count { return; }
  let pair = ends[number];
  let weight = weights[number];
  let rank = rank_of(number, weight, min(sizes[pair.x], sizes[pair.y]));
  if rank == 0u { return; }
#if JOIN
  if rank == atomicLoad(&best[pair.y]) {
    parents[pair.y] = 2u * pair.x + u32(weight.x < 0);
  } else if rank == atomicLoad(&best[pair.x]) {
    parents[pair.x] = 2u * pair.y + u32(weight.x < 0);
  }
#else
  if rank > atomicLoad(&best[pair.x]) { atomicMax(&best[pair.x], rank); }
  if rank > atomicLoad(&best[pair.y]) { atomicMax(&best[pair.y], rank); }
#endif
}
