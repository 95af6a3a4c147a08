// Finds cells among the pages of a raster. Bind OnGPU.Table here, and OnGPU.Values to an array of your own.
#include lib/raster.wgsl

// The first element holds the size of the hash table that follows. A slot is a page and its number plus one, or 0 if free.
var<storage, read> page_table: array<vec4i>;

const NO_PAGE = 0xffffffffu;
const NO_CELL = 0xffffffffu;

fn page_number(page: vec2i) -> u32 {
  let slots = u32(page_table[0].x);
  var at = first_slot(page, slots);
  var slot = page_table[1u + at];
  while (slot.z != 0) & any(slot.xy != page) {
    at = (at + 1u) & (slots - 1u);
    slot = page_table[1u + at];
  }
  return u32(slot.z) - 1u;
}

// Returns the index of the first band's value in the cell that is some cells east and north of a place, or NO_CELL
// where there is no page. Each further band is PAGE_CELLS on.
fn raster_index(place: RasterPlace, shift: vec2i, bands: u32) -> u32 {
  let cell = place.cell + shift;
  let number = page_number(place.page + (cell >> vec2(PAGE_BITS)));
  let within = vec2u(cell & vec2(PAGE_SIDE - 1));
  return select(number * bands * PAGE_CELLS + (within.y << PAGE_BITS) + within.x, NO_CELL, number == NO_PAGE);
}
