// Gives each filled cell the mean of eight around it, at a radius that follows its distance from the data.
#include lib/gap_values.wgsl

var<storage, read> cells: array<Real>;
var<storage, read> distances: array<u32>;
var<storage, read_write> filled: array<Real>;

const PASSES = 8u;
const EIGHTH = F64(0u, 0x3fc00000u);

// The sum of two opposite cells. The cell itself stands in for both if one is missing, which keeps a slope.
fn pair(cell: u32, own: Real, fits: bool, stride: u32) -> F64 {
  let a = cells[cell - select(0u, stride, fits)];
  let b = cells[cell + select(0u, stride, fits)];
  let are_there = is_finite(a) & is_finite(b);
  return ieee_add(value_of(select(own, a, are_there)), value_of(select(own, b, are_there)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = thread_index(id);
  let columns = params.columns;
  if cell >= columns * params.rows { return; }
  let own = cells[cell];
  let distance = distances[cell];
  let first_pass = PASSES - min(distance, PASSES);
  if params.smoothing_pass < first_pass {
    filled[cell] = own;
    return;
  }
  let step = params.smoothing_pass - first_pass;
  let radius = max(1u, (distance * params.radii[step / 4u][step % 4u] + 32u) >> 6u);
  let diagonal = (radius * 181u + 128u) >> 8u;
  let place = vec2(cell % columns, cell / columns);
  let room = min(place, vec2(columns, params.rows) - 1u - place);
  let straight = ieee_add(pair(cell, own, radius <= room.x, radius), pair(cell, own, radius <= room.y, radius * columns));
  let fits = diagonal <= min(room.x, room.y);
  let slanted = ieee_add(pair(cell, own, fits, diagonal * (columns + 1u)), pair(cell, own, fits, diagonal * (columns - 1u)));
  filled[cell] = stored(ieee_mul(ieee_add(straight, slanted), EIGHTH));
}
