// Numbers the cells of the points whose pages are in the table, and lists pages that are not. A page is listed by the
// first thread to claim its hash, so none is listed twice, and those that share a hash wait for a later round.
#include lib/launch.wgsl
#include lib/raster_pages.wgsl
#include lib/raster_points.wgsl

struct Params { count: u32 }

var<storage, read_write> places: array<vec4u>;
var<storage, read_write> claims: array<atomic<u32>>;
// The number of pages and a spare word, and then each one's x and y.
var<storage, read_write> missing: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let place = places[row];
  if (place.x == NUMBERED) | (place.x == UNUSED) { return; }
  let page = bitcast<vec2i>(place.xy);
  let number = page_number(page);
  if number != NO_PAGE {
    places[row] = vec4(NUMBERED, 0u, number * PAGE_CELLS + place.z, place.w);
    return;
  }
  let claim = first_slot(page, MOST_MISSING);
  if atomicLoad(&claims[claim]) != 0u { return; }
  if atomicExchange(&claims[claim], 1u) != 0u { return; }
  let at = 2u + 2u * atomicAdd(&missing[0], 1u);
  atomicStore(&missing[at], place.x);
  atomicStore(&missing[at + 1u], place.y);
}
