// The cells of a raster, which lie in square pages. internal/spatial/rasterize is the twin, and gives the same bits.
#include lib/ieee.wgsl

const PAGE_BITS = 7u;
const PAGE_SIDE = 128;
const PAGE_CELLS = 16384u;

struct Lattice { size: F64, inverse: F64, limit: F64, unused: F64 }

// Where a point lies: its page, its cell in that, and how many 65,536ths of a cell it is from the south-west corner.
struct RasterPlace { page: vec2i, cell: vec2i, steps: vec2u }

// This is false for what is not finite.
fn raster_reaches(lattice: Lattice, x: F64, y: F64) -> bool {
  return u64_less(ieee_abs(x), lattice.limit) & u64_less(ieee_abs(y), lattice.limit);
}

// Returns floor(a * 2^16), which is signed.
fn floor_steps(a: F64) -> U64 {
  let p = f64_unpack(a);
  let shift = u32(clamp(-16 - p.exponent, 0, 63));
  let steps = u64_shift_right(p.significand, shift);
  let is_inexact = any(u64_shift_left(steps, shift) != p.significand);
  return select(steps, u64_sub(U64(0u), u64_add(steps, U64(u32(is_inexact), 0u))), p.sign != 0u);
}

// Only next to a cell's edge is the slow division needed.
fn raster_steps(lattice: Lattice, x: F64) -> U64 {
  let estimate = floor_steps(f64_mul(x, lattice.inverse));
  if ((estimate.x + 4u) & 0xffffu) >= 8u { return estimate; }
  return floor_steps(f64_div(x, lattice.size));
}

// The lattice must reach the point.
fn raster_place(lattice: Lattice, x: F64, y: F64) -> RasterPlace {
  let east = raster_steps(lattice, x);
  let north = raster_steps(lattice, y);
  let low = vec2(east.x, north.x);
  let page = (low >> vec2(16u + PAGE_BITS)) | (vec2(east.y, north.y) << vec2(16u - PAGE_BITS));
  return RasterPlace(bitcast<vec2i>(page), vec2i(low >> vec2(16u)) & vec2(PAGE_SIDE - 1), low & vec2(0xffffu));
}

// Returns how far a point is from its cell's centre, in cells. No step of it rounds.
fn raster_offset(place: RasterPlace) -> vec2f {
  return (vec2f(place.steps) - 32767.5) * 0x1p-16f;
}

// Hashes a page to one of so many slots, which are a power of two above 1.
fn first_slot(page: vec2i, slots: u32) -> u32 {
  return (bitcast<u32>(page.x) * 0xc13fa9a9u + bitcast<u32>(page.y) * 0x91e10da5u) >> (32u - firstLeadingBit(slots));
}
