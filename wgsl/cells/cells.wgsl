// Turns the key at the start of each voxel back into the voxel's cell. Cells pass through shared memory, so that
// neighbouring threads write neighbouring words.
#include lib/lattice.wgsl

var<storage, read> totals: array<u32>; // word params.first is the number of voxels
var<storage, read> starts: array<u32>;
var<storage, read> low: array<u32>;
#if WIDE
var<storage, read> high: array<u32>;
#endif
var<storage, read_write> cells: array<i32>;

const ITEMS = 2u;
const TILE = ITEMS * THREADS;

var<workgroup> tile_cells: array<i32, TILE * DIMS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let first = group_index(workgroup) * TILE;
  let count = totals[params.first];
  if first >= count { return; }
  var keys: array<U64, ITEMS>;
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    let start = starts[min(first + i * THREADS + me, count - 1u)];
    keys[i].x = low[start];
#if WIDE
    keys[i].y = high[start];
#endif
  }
  #unroll
  for (var i = 0u; i < ITEMS; i++) {
    var key = keys[i];
    #unroll
    for (var axis = 0u; axis < DIMS; axis++) {
#if WIDE
      let cell = u64_divide(&key, params.axes[axis].cells);
#else
      let rest = key.x / params.axes[axis].cells;
      let cell = key.x - rest * params.axes[axis].cells;
      key.x = rest;
#endif
      tile_cells[(i * THREADS + me) * DIMS + axis] = i32(cell) + params.axes[axis].first_cell;
    }
  }
  workgroupBarrier();
  let words = min(TILE, count - first) * DIMS;
  for (var word = me; word < words; word += THREADS) {
    cells[first * DIMS + word] = tile_cells[word];
  }
}
