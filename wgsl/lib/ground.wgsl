// Spots, gradients and limits, which internal/spatial/ground/cell.go and rules.go explain.

struct Limits {
  clump_depth: i32, level_height: i32, drift_height: i32, drift_slope: i32,
  wall_height: i32, wall_slope: i32, roof_blocks: i32, bridge_cells: i32,
  drop_height: i32, drop_slope: i32, join_height: i32, join_slope: i32,
  join_share: i32, join_depth: i32, roughness: i32, above: i32,
  below: i32, slope_share: i32, unused: vec2i,
}

const NO_SPOT = 0xffffffffu;
const ZERO_HEIGHT = 0x800000;

fn height_of(spot: u32) -> i32 { return i32(spot >> 8u); }
fn sixteenths_of(spot: u32) -> vec2i { return vec2i(vec2(spot >> 4u, spot) & vec2(15u)); }

fn pack_gradient(gradient: vec2i) -> u32 { return (bitcast<u32>(gradient.x) & 0xffffu) | (bitcast<u32>(gradient.y) << 16u); }
fn unpack_gradient(word: u32) -> vec2i { return bitcast<vec2i>(vec2(word << 16u, word)) >> vec2(16u); }

fn rough_length(v: vec2i) -> i32 {
  let a = abs(v);
  return max(a.x, a.y) + ((3 * min(a.x, a.y)) >> 3u);
}

fn rise_from_centre(gradient: vec2i, sixteenths: vec2i) -> i32 { return dot(gradient, 2 * sixteenths - 15) >> 5u; }
