// Adds 1 for each point that one eye sees. internal/trace/visibility/look_cpu.go is the twin, and explains the path.
#include lib/cell_place.wgsl
#include lib/launch.wgsl
#include lib/patches.wgsl
#include lib/tree_walk.wgsl

struct Params {
  frame: Frame,
  cells: vec3i,
  levels: u32,
  eye_cell: vec3i,
  root: u32,
  eye_offset: vec3f,
  eye: u32,
  count: u32,
}

var<storage, read> nodes: array<vec4u>;
var<storage, read> tops: array<f32>;
var<storage, read> patches: array<vec4u>;
var<storage, read_write> visible: array<u32>;
// The points that any eye sees, and then those that each does.
var<storage, read_write> totals: array<atomic<u32>>;

const BEND = 0.125;

var<workgroup> own_totals: array<atomic<u32>, 2>;

struct Leg { ray: CellRay, length: f32 }

var<private> leg: Leg;

fn top_of(node: u32) -> f32 { return tops[node]; }

// A patch that holds the leg's start does not stop it.
fn enters(p: Patch, start: vec3f) -> bool {
  let from_start = vec4(start, dot(p.normal, start) - p.offset);
  let rate = vec4(leg.ray.direction, dot(p.normal, leg.ray.direction));
  let inverse = 1.0 / select(rate, vec4(1e-15), abs(rate) < vec4(1e-15));
  let at_low = (vec4(p.low, -p.thickness) - from_start) * inverse;
  let at_high = (vec4(p.high, p.thickness) - from_start) * inverse;
  let entries = min(at_low, at_high);
  let exits = max(at_low, at_high);
  let entry = max(max(entries.x, entries.y), max(entries.z, entries.w));
  return entry > 0.0 && entry <= min(min(min(exits.x, exits.y), min(exits.z, exits.w)), leg.length) && has_volume(p);
}

fn is_stopped_in(slot: u32, cell: vec3i) -> bool {
  let start = vec3f(leg.ray.cell - cell) + leg.ray.offset - 0.5;
  let second = patches[2u * slot + 1u];
  return enters(unpack_patch(patches[2u * slot]), start) || (is_patch(second) && enters(unpack_patch(second), start));
}

fn is_clear(cell: vec3i, offset: vec3f, way: vec3f, me: u32) -> bool {
  let longest = max(max(abs(way.x), abs(way.y)), abs(way.z));
  if longest < 1e-6 { return true; }
  let tree = Tree(params.cells, params.levels, params.root, me);
  var ray = CellRay(cell, offset, way / longest);
  let skipped = approach(tree, &ray);
  leg = Leg(ray, longest - skipped);
  return !walk_tree(tree, ray, 0.0, leg.length).found;
}

fn patches_in(cell: vec3i) -> array<vec4u, 2> {
  let none = array(vec4(0u), vec4(0u));
  if any((cell < vec3(0)) | (cell >= params.cells)) { return none; }
  var index = params.root;
  for (var level = params.levels; level > 0u; level--) {
    let node = nodes[index];
    let bit = child_bit(vec3u(cell), 2u * (level - 1u));
    if !has_child(node, bit) { return none; }
    index = child_index(node, bit);
  }
  return array(patches[2u * index], patches[2u * index + 1u]);
}

fn without_farther(pair: array<vec4u, 2>, point: vec3f) -> array<vec4u, 2> {
  let first = unpack_patch(pair[0]);
  let second = unpack_patch(pair[1]);
  let distances = abs(vec2(dot(first.normal, point) - first.offset, dot(second.normal, point) - second.offset));
  let thicknesses = vec2(first.thickness, second.thickness);
  let is_farther = vec2(distances.x > distances.y, distances.x <= distances.y) & vec2(is_patch(pair[1]));
  let is_dropped = is_farther & (distances > min(2.0 * thicknesses, thicknesses + 0.1));
  return array(select(pair[0], vec4(0u), is_dropped.x), select(pair[1], vec4(0u), is_dropped.y));
}

// Where a line of sight leaves a point's surfaces, relative to its cell's centre.
struct Departure { foot: vec3f, start: vec3f, is_in_doubt: bool }

fn step_off(old: Departure, words: vec4u, point: vec3f, to_eye: vec3f, other_side: bool) -> Departure {
  let p = unpack_patch(words);
  let height = dot(p.normal, point) - p.offset;
  if !is_patch(words) || abs(height) >= p.clearance { return old; }
  let facing = dot(p.normal, to_eye);
  let is_level = abs(p.normal.z) > 0.5;
  let is_floor = is_level && to_eye.z >= 0.0;
  let is_grazing = facing * facing < 0.25 * p.clearance * p.clearance * dot(to_eye, to_eye);
  let is_in_doubt = is_grazing && !is_floor;
  let is_ahead = select(facing, p.normal.z, is_floor || (is_level && is_grazing)) >= 0.0;
  let side = select(-1.0, 1.0, is_ahead != (is_in_doubt && other_side));
  return Departure(
    old.foot - clamp(height, -0.25, 0.25) * p.normal,
    old.start + side * max(0.0, p.clearance - side * (dot(p.normal, old.start) - p.offset)) * p.normal,
    old.is_in_doubt || is_in_doubt);
}

fn is_seen(index: u32, me: u32) -> bool {
  let place = place_of(index);
  if !place.is_finite { return false; }
  let point = place.offset - 0.5;
  let eye = vec3f(params.eye_cell - place.cell) + params.eye_offset - 0.5;
  let own = without_farther(patches_in(place.cell), point);
  for (var attempt = 0u; attempt < 2u; attempt++) {
    var d = Departure(point, point, false);
    d = step_off(d, own[0], point, eye - point, attempt == 1u);
    d = step_off(d, own[1], point, eye - point, attempt == 1u);
    let to_eye = eye - d.foot;
    // One call for both legs keeps one copy of the walk in the shader.
    var is_open = true;
    for (var legs = 0u; legs < 2u && is_open; legs++) {
      let is_eyes = legs == 0u;
      is_open = is_clear(select(place.cell, params.eye_cell, is_eyes), select(d.start + 0.5, params.eye_offset, is_eyes),
        select(d.foot + BEND * to_eye - d.start, (BEND - 1.0) * to_eye, is_eyes), me);
      if !is_open && is_eyes { return false; }
    }
    if is_open || !d.is_in_doubt { return is_open; }
  }
  return false;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < 2u { atomicStore(&own_totals[me], 0u); }
  workgroupBarrier();
  let index = thread_index(id);
  if index < params.count && is_seen(index, me) {
    let before = visible[index];
    visible[index] = before + 1u;
    atomicAdd(&own_totals[0], u32(before == 0u));
    atomicAdd(&own_totals[1], 1u);
  }
  workgroupBarrier();
  if me < 2u { atomicAdd(&totals[me * (params.eye + 1u)], atomicLoad(&own_totals[me])); }
}
