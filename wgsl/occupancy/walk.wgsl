// Marks the cells that each beam crosses. The walk is that of Beam.walk in internal/spatial/occupancy, which explains it.
// With SIGHT, a beam ends in the first occupied cell.
#include lib/launch.wgsl

struct Params { beams: u32, stride_x: i32, stride_y: i32 }

var<storage, read> beams: array<i32>;
var<storage, read_write> marks: array<atomic<u32>>;
#if SIGHT
var<storage, read> states: array<u32>;
#endif

const FRACTION_BITS = 14u;
const CELL = 1i << FRACTION_BITS;
const FREE = 1u;
const OCCUPIED = 2u;

fn mark(cell: u32, state: u32) {
  let word = cell / 16u;
  let bit = state << (2u * (cell % 16u));
  // Most cells are marked already, and all beams share those around the sensor.
  if (atomicLoad(&marks[word]) & bit) != bit { atomicOr(&marks[word], bit); }
}

// floor((a*b - c*d) / (2 CELL)), for a and c below 2 CELL.
fn scaled_difference(a: i32, b: i32, c: i32, d: i32) -> i32 {
  let bits = FRACTION_BITS + 1u;
  let low = 2 * CELL - 1;
  return a * (b >> bits) - c * (d >> bits) + ((a * (b & low) - c * (d & low)) >> bits);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let beam = thread_index(id);
  if beam >= params.beams { return; }
  let at = 7u * beam;
  let start = vec3(beams[at], beams[at + 1u], beams[at + 2u]);
  let end = vec3(beams[at + 3u], beams[at + 4u], beams[at + 5u]);
  let first = start >> vec3(FRACTION_BITS);
  let crossings = abs((end >> vec3(FRACTION_BITS)) - first);
  let span = abs(end - start);
  let behind = 2 * (start & vec3(CELL - 1)) + 1;
  let gap = select(behind, 2 * CELL - behind, end > start);
  let strides = vec3(params.stride_x, params.stride_y, 1);
  let advance = select(-strides, strides, end > start);

  var xy = scaled_difference(gap.x, span.y, gap.y, span.x);
  var xz = scaled_difference(gap.x, span.z, gap.z, span.x);
  var yz = scaled_difference(gap.y, span.z, gap.z, span.y);
  var cell = first.x * strides.x + first.y * strides.y + first.z;
  for (var left = crossings.x + crossings.y + crossings.z; left > 0; left--) {
    let here = u32(cell);
    mark(here, FREE);
#if SIGHT
    if ((states[here / 16u] >> (2u * (here % 16u))) & OCCUPIED) != 0u { return; }
#endif
    if xy < 0 && xz < 0 {
      cell += advance.x;
      xy += span.y;
      xz += span.z;
    } else if yz < 0 {
      cell += advance.y;
      xy -= span.x;
      yz += span.z;
    } else {
      cell += advance.z;
      xz -= span.x;
      yz -= span.y;
    }
  }
  mark(u32(cell), u32(beams[at + 6u]));
}
