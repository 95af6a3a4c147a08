// Finds the lowest and highest index of the cells on each axis. `sides` starts as zeros, and ends as the ordinals of
// the lowest, inverted, and then of the highest.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> cells: array<u32>;
var<storage, read_write> sides: array<atomic<u32>>;

const TILE = 64u * THREADS;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let first = group_index(workgroup) * TILE;
  var low = vec3(0u);
  var high = vec3(0u);
  for (var row = first + me; row < min(first + TILE, params.count); row += THREADS) {
    let ordinal = vec3(cells[3u * row], cells[3u * row + 1u], cells[3u * row + 2u]) ^ vec3(0x80000000u);
    low = max(low, ~ordinal);
    high = max(high, ordinal);
  }
  for (var axis = 0u; axis < 3u; axis++) {
    atomicMax(&sides[axis], low[axis]);
    atomicMax(&sides[3u + axis], high[axis]);
  }
}
