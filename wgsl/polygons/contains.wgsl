// Marks the points that lie in any of some polygons. internal/spatial/polygons is the twin, and explains the index.
#include lib/ieee.wgsl
#include lib/launch.wgsl

struct Axis { low: F64, high: F64, inverse: F64, parts: u32, unused: u32 }
struct Params { columns: Axis, rows: Axis, bands: Axis, count: u32 }

#if DOUBLE
var<storage, read> points: array<vec2u>;
fn coordinate(index: u32) -> F64 { return points[index]; }
#else
var<storage, read> points: array<u32>;
fn coordinate(index: u32) -> F64 { return ieee_from_f32(points[index]); }
#endif
// A cell is a byte.
var<storage, read> cells: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read> listed: array<u32>;
// An edge is x0, y0, x1, y1 and the number of its polygon.
var<storage, read> edges: array<vec2u>;
var<storage, read_write> marks: array<u32>;

const INSIDE = 1u;
const NEAR_EDGE = 2u;

fn holds(axis: Axis, value: F64) -> bool {
  return !ieee_less(value, axis.low) & ieee_less(value, axis.high);
}

fn part(axis: Axis, value: F64) -> u32 {
  return min(u32(f64_to_fixed(ieee_mul(ieee_sub(value, axis.low), axis.inverse)).whole), axis.parts - 1u);
}

fn is_crossed(at: u32, x: F64, y: F64) -> bool {
  let x0 = edges[at];
  let y0 = edges[at + 1u];
  let x1 = edges[at + 2u];
  let y1 = edges[at + 3u];
  if ieee_less(y, y0) | !ieee_less(y, y1) { return false; }
  let before = ieee_less(x, x0);
  if before == ieee_less(x, x1) { return before; }
  return ieee_less(ieee_mul(ieee_sub(x, x0), ieee_sub(y1, y0)), ieee_mul(ieee_sub(y, y0), ieee_sub(x1, x0)));
}

fn crosses_oddly(x: F64, y: F64) -> bool {
  let band = part(params.bands, y);
  let end = starts[band + 1u];
  var is_odd = false;
  var polygon = 0u;
  for (var entry = starts[band]; entry < end; entry++) {
    let at = 5u * listed[entry];
    let own = edges[at + 4u].x;
    if is_odd & (own != polygon) { break; }
    if is_crossed(at, x, y) {
      is_odd = !is_odd;
      polygon = own;
    }
  }
  return is_odd;
}

fn contains(x: F64, y: F64) -> bool {
  if !holds(params.columns, x) | !holds(params.rows, y) { return false; }
  let cell = part(params.rows, y) * params.columns.parts + part(params.columns, x);
  let state = (cells[cell >> 2u] >> (8u * (cell & 3u))) & 0xffu;
  if state != NEAR_EDGE { return state == INSIDE; }
  return crosses_oddly(x, y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  marks[row] = u32(contains(coordinate(3u * row), coordinate(3u * row + 1u)));
}
