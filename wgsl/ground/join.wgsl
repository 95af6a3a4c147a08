// One round of growth, whose number is the argument. Only cells of earlier rounds count as ground, so the order of
// threads plays no part. internal/spatial/ground/grow_cpu.go is the twin, and explains the tests.
#include lib/ground_links.wgsl

var<storage, read> gradients: array<u32>;
var<storage, read_write> states: array<atomic<u32>>;

fn is_smooth(cell: i32) -> bool {
  var fit = EMPTY_FIT;
  var count = 0;
  for (var k = 0; k < 8; k++) {
    let link = link_to_neighbour(cell, k);
    fit = fit_with(fit, link);
    count += i32(link.cell != 0);
  }
  let gradient = gradient_of(fit);
  for (var k = 0; k < 8; k++) {
    let link = link_to_neighbour(cell, k);
    if abs(end_above(link, gradient)) > ((params.limits.roughness * rough_length(link.run)) >> 8u) { return false; }
  }
  return count >= 5;
}

fn continues_ground(cell: i32, this_round: u32) -> bool {
  let l = params.limits;
  var beside = 0;
  var continued = 0;
  for (var k = 0; k < 8; k++) {
    let link = link_to_neighbour(cell, k);
    if atomicLoad(&states[link.cell]) >= this_round { continue; }
    let gradient = unpack_gradient(gradients[link.cell]);
    let slope = l.join_slope + ((l.join_share * rough_length(gradient)) >> 4u);
    let allowance = l.join_height + ((slope * rough_length(link.run)) >> 8u);
    let above = -end_above(link, gradient);
    beside++;
    continued += i32((above <= allowance) & (above >= -allowance - l.join_depth));
  }
  return continued >= 2 || (beside >= 2 && is_smooth(cell));
}

fn drops(cell: i32, heading: vec2i, sheer: i32) -> bool {
  let l = params.limits;
  let start = height_of(clean[cell]);
  var at = place_of(cell);
  var last = start;
  var gap = 0;
  for (var i = 0; i < l.bridge_cells; i++) {
    at += heading;
    if !is_inside(at) { break; }
    gap++;
    let other = clean[index_of(at)];
    if other == NO_SPOT { continue; }
    let height = height_of(other);
    if start - height > l.drop_height { return last - height > l.drop_height + ((sheer * gap) >> 4u); }
    gap = 0;
    if height < start + l.drop_height { last = height; }
  }
  return false;
}

fn is_bridge(cell: i32, this_round: u32) -> bool {
  var fit = EMPTY_FIT;
  for (var k = 0; k < 8; k++) {
    let link = link_to_neighbour(cell, k);
    if atomicLoad(&states[link.cell]) < this_round { fit = fit_with(fit, link); }
  }
  let sheer = params.limits.drop_slope + 16 * rough_length(gradient_of(fit));
  for (var k = 0; k < 4; k++) {
    if drops(cell, direction(k), sheer) && drops(cell, -direction(k), sheer) { return true; }
  }
  return false;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let this_round = u32(params.arguments.x);
  if atomicLoad(&states[cell]) != CANDIDATE { return; }
  if continues_ground(cell, this_round) { atomicStore(&states[cell], select(this_round, BARRED, is_bridge(cell, this_round))); }
}
