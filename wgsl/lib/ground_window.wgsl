// A dense window with a thread for each cell. Its border is empty, so what lies near a spot needs no check of its index.
#include lib/ground.wgsl
#include lib/launch.wgsl

struct Params { limits: Limits, columns: i32, rows: i32, unused: vec2i, arguments: vec4i }

const BLOCK_SIDE = 4;
const NEARBY = 5;

// A cell's state is the round in which it joined the ground, which is 0 for a seed, or else one of these.
const CANDIDATE = 254u;
const BARRED = 255u;

fn cell_count() -> i32 { return params.columns * params.rows; }
fn place_of(cell: i32) -> vec2i { return vec2(cell % params.columns, cell / params.columns); }
fn index_of(place: vec2i) -> i32 { return place.y * params.columns + place.x; }
fn is_inside(place: vec2i) -> bool { return all(place >= vec2(0)) & all(place < vec2(params.columns, params.rows)); }

// The eight directions turn from the east to the north.
fn direction(k: i32) -> vec2i {
  let turned = vec2(k + 2, k) & vec2(7);
  return select(sign(4 - turned), vec2(0), turned == vec2(0));
}
