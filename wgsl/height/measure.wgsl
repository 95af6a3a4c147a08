// Measures each point against the four centres of cells around it. After the first level of the surface, it takes only
// those that the one before has missed. internal/spatial/height is the twin, and gives the same bits.
#include lib/launch.wgsl
#include lib/raster_pages.wgsl
#include lib/raster_selector.wgsl
#include lib/real.wgsl

struct Params { lattice: Lattice, selector: Selector, count: u32, is_first: u32 }

var<storage, read> points: array<Real>;
var<storage, read> surface: array<u32>;
var<storage, read_write> heights: array<u32>;
var<storage, read_write> has_missed: array<atomic<u32>>;

const NO_HEIGHT = 0x7fc00000u;
const MISSED = 0x7fc00001u;

fn ground_at(place: RasterPlace, shift: vec2i) -> F64 {
  let at = raster_index(place, shift, 1u);
  return select(ieee_from_f32(surface[select(at, 0u, at == NO_CELL)]), F64_NAN, at == NO_CELL);
}

fn between(a: F64, b: F64, share: f32) -> F64 {
  return ieee_add(a, ieee_mul(ieee_sub(b, a), f64_from_f32(bitcast<u32>(share))));
}

fn height_of(row: u32) -> u32 {
  let x = points[3u * row];
  let y = points[3u * row + 1u];
  let z = points[3u * row + 2u];
  if !(is_finite(x) & is_finite(y) & is_finite(z) & raster_reaches(params.lattice, widen(x), widen(y))) { return NO_HEIGHT; }
  if is_selected(row) { return 0u; }
  let place = raster_place(params.lattice, widen(x), widen(y));
  let offset = raster_offset(place);
  let corner = -vec2i(offset < vec2(0.0));
  let share = offset - vec2f(corner);
  let south = between(ground_at(place, corner), ground_at(place, corner + vec2(1, 0)), share.x);
  let north = between(ground_at(place, corner + vec2(0, 1)), ground_at(place, corner + vec2(1, 1)), share.x);
  let ground = between(south, north, share.y);
  return select(MISSED, ieee_to_f32(ieee_sub(widen(z), ground)), ieee_is_finite(ground));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count || (params.is_first == 0u && heights[row] != MISSED) { return; }
  let height = height_of(row);
  heights[row] = height;
  if height == MISSED && atomicLoad(&has_missed[0]) == 0u { atomicStore(&has_missed[0], 1u); }
}
