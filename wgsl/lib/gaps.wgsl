// A raster whose gaps are being filled. internal/spatial/gaps has the method, and a twin that gives the same bits.
#include lib/ieee.wgsl
#include lib/launch.wgsl

struct Params { columns: u32, rows: u32, northward: u32, extend: u32, radii: array<vec4u, 2>, smoothing_pass: u32 }

const NO_CELL = 0xffffffffu;
const FAR = 1u << 29u;

// The columns and the rows between two cells.
fn offset_between(a: u32, b: u32) -> vec2u {
  let p = vec2(a % params.columns, a / params.columns);
  let q = vec2(b % params.columns, b / params.columns);
  return max(p, q) - min(p, q);
}

fn steps_to(found: u32, cell: u32) -> u32 {
  let offset = offset_between(found, cell);
  return select(offset.x + offset.y, FAR, found == NO_CELL);
}
