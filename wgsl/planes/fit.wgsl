// Finds the height at the centre of a cell, on a plane that is fitted to the mean points around it. It takes in
// one ring of cells after another, until their noise would bear little on the result: that is their leverage.
// A cell that has a point keeps to it, and takes only the slope. With RIM, the cells just outside a filled surface get
// the plane itself. internal/spatial/planes is the twin, and gives the same bits.
#include lib/ieee.wgsl
#include lib/launch.wgsl
#include lib/real.wgsl

struct Params { size: vec2i, keeps_steps: u32, spare: u32 }

var<storage, read> means: array<u32>;
var<storage, read> easts: array<f32>;
var<storage, read> norths: array<f32>;
var<storage, read_write> heights: array<u32>;

struct Moments { count: u32, x: F64, y: F64, z: F64, xx: F64, xy: F64, yy: F64, xz: F64, yz: F64 }

fn double_of(a: f32) -> F64 { return f64_from_f32(bitcast<u32>(a)); }
fn is_below(a: u32, b: u32) -> bool { return ieee_less(widen(a), widen(b)); }
fn limited(a: u32, lowest: u32, highest: u32) -> u32 { return select(select(a, highest, is_below(highest, a)), lowest, is_below(a, lowest)); }
fn plus_product(sum: F64, a: F64, b: F64) -> F64 { return ieee_add(sum, ieee_mul(a, b)); }
fn minus_product(sum: F64, a: F64, b: F64) -> F64 { return ieee_sub(sum, ieee_mul(a, b)); }

fn index_of(cell: vec2i) -> u32 { return u32(cell.y * params.size.x + cell.x); }

// Takes in the point of the cell that lies so far from the centre, if it has one.
fn with_cell(m: Moments, centre: vec2i, shift: vec2i) -> Moments {
  let cell = centre + shift;
  if any(cell < vec2(0)) | any(cell >= params.size) { return m; }
  let at = index_of(cell);
  if !is_finite(means[at]) { return m; }
  let u = ieee_add(double_of(f32(shift.x)), double_of(easts[at]));
  let v = ieee_add(double_of(f32(shift.y)), double_of(norths[at]));
  let z = widen(means[at]);
  return Moments(m.count + 1u, ieee_add(m.x, u), ieee_add(m.y, v), ieee_add(m.z, z),
    plus_product(m.xx, u, u), plus_product(m.xy, u, v), plus_product(m.yy, v, v), plus_product(m.xz, u, z), plus_product(m.yz, v, z));
}

const UNSURE = 0x7fc00000u;

// Uses the cells whose shifts from the centre lie between low and high.
fn on_plane(centre: vec2i, own: u32, low: vec2i, high: vec2i) -> u32 {
  var m = Moments();
  for (var radius = 0; radius <= max(-low.x, high.x); radius++) {
    let before = m.count;
    for (var row = max(-radius, low.y); row <= min(radius, high.y); row++) {
      for (var column = -radius; column <= radius; column += select(2 * radius, 1, abs(row) == radius)) {
        if (column >= low.x) & (column <= high.x) { m = with_cell(m, centre, vec2(column, row)); }
      }
    }
    if (m.count < 3u) | (m.count == before) { continue; }
    let share = ieee_div(double_of(1.0), double_of(f32(m.count)));
    var u = ieee_mul(m.x, share);
    var v = ieee_mul(m.y, share);
    var z = ieee_mul(m.z, share);
    let xx = minus_product(m.xx, m.x, u);
    let xy = minus_product(m.xy, m.x, v);
    let yy = minus_product(m.yy, m.y, v);
    let xz = minus_product(m.xz, m.x, z);
    let yz = minus_product(m.yz, m.y, z);
#if RIM
    let most_leverage = double_of(1.0);
#else
    let most_leverage = double_of(0.25);
    u = double_of(easts[index_of(centre)]);
    v = double_of(norths[index_of(centre)]);
    z = widen(own);
#endif
    let determinant = minus_product(ieee_mul(xx, yy), xy, xy);
    let of_x = minus_product(ieee_mul(yy, u), xy, v);
    let of_y = minus_product(ieee_mul(xx, v), xy, u);
    if ieee_less(double_of(0x1p-12f), determinant) & ieee_less(plus_product(ieee_mul(of_x, u), of_y, v), ieee_mul(most_leverage, determinant)) {
      return ieee_to_f32(ieee_sub(z, ieee_div(plus_product(ieee_mul(of_x, xz), of_y, yz), determinant)));
    }
  }
  return UNSURE;
}

// A slope cannot pass the means that surround a cell's centre, but the planes of a cell that a wall runs through may.
fn within_neighbours(centre: vec2i, own: u32, height: u32) -> u32 {
  var lowest = own;
  var highest = own;
  var corners = 0u;
  for (var radius = 1; (radius <= i32(SIDE_REACH)) & (limited(height, lowest, highest) != height); radius++) {
    for (var y = max(centre.y - radius, 0); y <= min(centre.y + radius, params.size.y - 1); y++) {
      for (var x = max(centre.x - radius, 0); x <= min(centre.x + radius, params.size.x - 1); x++) {
        let z = means[index_of(vec2(x, y))];
        if !is_finite(z) { continue; }
        lowest = select(lowest, z, is_below(z, lowest));
        highest = select(highest, z, is_below(highest, z));
        if (x != centre.x) & (y != centre.y) { corners |= 1u << (u32(x > centre.x) + 2u * u32(y > centre.y)); }
      }
    }
    if corners == 15u { return limited(height, lowest, highest); }
  }
  return height;
}

// To keep steps, each quadrant has a plane of its own. The cell moves only as far as all of them agree, which on an even
// slope is all the way. Beside a wall one quadrant lies clear of it, so the wall does not tilt the cell.
fn at_centre(centre: vec2i, own: u32) -> u32 {
  var lowest = UNSURE;
  var highest = UNSURE;
  for (var side = 0; side < 4 * i32(params.keeps_steps); side++) {
    let corner = -vec2(side % 2, side / 2) * i32(SIDE_REACH);
    let height = on_plane(centre, own, corner, corner + i32(SIDE_REACH));
    if height == UNSURE { continue; }
    if (lowest == UNSURE) | is_below(height, lowest) { lowest = height; }
    if (highest == UNSURE) | is_below(highest, height) { highest = height; }
  }
  if lowest != UNSURE { return within_neighbours(centre, own, limited(own, lowest, highest)); }
  let height = on_plane(centre, own, vec2(-i32(REACH)), vec2(i32(REACH)));
  return select(height, own, height == UNSURE);
}

#if RIM

var<storage, read> filled: array<u32>;

// Looks in eight directions at three distances. Cells that slip between them are filled afterwards.
fn is_on_rim(cell: vec2i) -> bool {
  var is_near = false;
  for (var i = 0; i < 27; i++) {
    let distance = max(1, i / 9 * i32(RIM_WIDTH) / 2);
    let other = clamp(cell + distance * (vec2(i, i / 3) % 3 - 1), vec2(0), params.size - 1);
    is_near |= is_finite(filled[index_of(other)]);
  }
  return is_near;
}

#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id);
  let columns = u32(params.size.x);
  if at >= columns * u32(params.size.y) { return; }
  let cell = vec2i(vec2(at % columns, at / columns));
#if RIM
  var height = filled[at];
  if !is_finite(height) && is_on_rim(cell) { height = at_centre(cell, height); }
#else
  var height = means[at];
  if is_finite(height) { height = at_centre(cell, height); }
#endif
  heights[at] = height;
}
