// Finds the bounds of each tile's finite points, as ordinals: for every axis the complement of the lowest, then the
// highest, so that both are maxima. Zeros mean that the tile has no finite point.
#include lib/launch.wgsl
#include lib/real.wgsl

struct Params { count: u32 }

var<storage, read> points: array<Real>;
var<storage, read_write> tile_bounds: array<vec2u>;

const ITEMS = 64u;
const SIDES = 2u * DIMS;

var<workgroup> high_words: array<atomic<u32>, SIDES>;
var<workgroup> low_words: array<atomic<u32>, SIDES>;

fn u64_max(a: U64, b: U64) -> U64 {
  return select(a, b, u64_less(a, b));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let tile = group_index(workgroup);
  var most: array<U64, SIDES>;
  let end = min((tile + 1u) * ITEMS * THREADS, params.count);
  for (var i = tile * ITEMS * THREADS + me; i < end; i += THREADS) {
    var point: array<Real, DIMS>;
    var finite = true;
    #unroll
    for (var axis = 0u; axis < DIMS; axis++) {
      point[axis] = points[i * DIMS + axis];
      finite &= is_finite(point[axis]);
    }
    if !finite { continue; }
    #unroll
    for (var axis = 0u; axis < DIMS; axis++) {
      most[2u * axis] = u64_max(most[2u * axis], ~ordinal(point[axis]));
      most[2u * axis + 1u] = u64_max(most[2u * axis + 1u], ordinal(point[axis]));
    }
  }

  // There are no 64-bit atomics: agree on the high word, then on the low word among those who have it.
  if me < SIDES {
    atomicStore(&high_words[me], 0u);
    atomicStore(&low_words[me], 0u);
  }
  workgroupBarrier();
  for (var side = 0u; side < SIDES; side++) {
    atomicMax(&high_words[side], most[side].y);
  }
  workgroupBarrier();
  for (var side = 0u; side < SIDES; side++) {
    if most[side].y == atomicLoad(&high_words[side]) { atomicMax(&low_words[side], most[side].x); }
  }
  workgroupBarrier();
  if me < SIDES { tile_bounds[tile * SIDES + me] = U64(atomicLoad(&low_words[me]), atomicLoad(&high_words[me])); }
}
