// Gives each hit on one grid the normal of the sheet that its voxel lies in, if there is one, and the move that takes
// its light rays clear of that sheet's steps. internal/trace/sheet.go is the twin, and explains it.
#include lib/rays.wgsl
#include lib/tree.wgsl

struct Params {
  batch: Batch,
  first_cell: vec3i,
  levels: u32,
  low: vec3i,
  root: u32,
  end: vec3i,
  geometry: u32,
  size: f32,
}

var<storage, read> geometry_ids: array<u32>;
var<storage, read> cells: array<i32>; // of each hit
var<storage, read> nodes: array<vec4u>;
var<storage, read_write> normals: array<f32>;
var<storage, read_write> lifts: array<f32>;

const REACH = 8;
const FEWEST_COLUMNS = 6;
const SLOPE_UNIT = 1680;
const STEEPEST = 1.2;
const LEAST_FACING = 0.02;
const HOLE = -1000;
const WALL = 1000;

// The node in which the last look-up ended, and those above it.
var<private> last_cell: vec3i;
var<private> shift: u32;
var<private> node: vec4u;
var<private> ancestors: array<u32, 10>;

fn has(cell: vec3i) -> bool {
  if any(cell < params.low) || any(cell >= params.end) { return false; }
  let changed = vec3u(cell ^ last_cell);
  let common_shift = firstLeadingBit(changed.x | changed.y | changed.z | 1u) & ~1u;
  last_cell = cell;
  if common_shift > shift {
    shift = common_shift;
    node = nodes[ancestors[shift / 2u]];
  }
  var bit = child_bit(vec3u(cell), shift);
  while shift > 0u && has_child(node, bit) {
    shift -= 2u;
    let child = child_index(node, bit);
    ancestors[shift / 2u] = child;
    node = nodes[child];
    bit = child_bit(vec3u(cell), shift);
  }
  return has_child(node, bit);
}

fn top(foot: vec3i, up: vec3i, expected: i32) -> i32 {
  var height = expected + 2;
  while height >= expected - 2 && !has(foot + height * up) { height--; }
  return select(select(height, HOLE, height < expected - 2), WALL, height == expected + 2);
}

struct Profile { slope: f32, offset: f32, columns: vec2i }

fn follow(cell: vec3i, up: vec3i, along: vec3i, own: i32) -> Profile {
  var sums = vec4(0); // of distances, heights, squared distances, and distances times heights
  var slopes = vec2(-2, 2) * SLOPE_UNIT;
  var last = vec2(own);
  var columns = vec2(0);
  for (var turn = 0; turn < 2 * REACH; turn++) {
    let way = vec2(0, 1) == vec2(turn & 1);
    let step = 1 + turn / 2;
    let side = select(1, -1, way.x);
    let expected = select(last.y, last.x, way.x);
    if expected == WALL { continue; }
    let height = top(cell + side * step * along, up, expected);
    if height == HOLE { continue; }
    let rise = side * (height - own);
    let half = SLOPE_UNIT / 2 / step;
    let narrowed = vec2(max(slopes.x, (2 * rise - 3) * half), min(slopes.y, (2 * rise + 3) * half));
    let ends = height == WALL || narrowed.x > narrowed.y;
    last = select(last, vec2(select(height, WALL, ends)), way);
    if ends { continue; }
    slopes = narrowed;
    columns += vec2i(way);
    sums += vec4(side * step, height - own, step * step, step * rise);
  }
  let n = 1 + columns.x + columns.y;
  let slope = f32(n * sums.w - sums.x * sums.y) / f32(max(1, n * sums.z - sums.x * sums.x));
  return Profile(slope, (f32(sums.y) - slope * f32(sums.x)) / f32(n), columns);
}

struct Sheet { found: bool, normal: vec3f, lift: vec3f }

fn fit(cell: vec3i, up: vec3i, face: vec3f) -> Sheet {
  let own = top(cell, up, 0);
  var sheet = Sheet(own != WALL && own != HOLE, vec3f(up), vec3(0.0));
  var lift = f32(own) + 1.0;
  var along = abs(up);
  for (var turn = 0; turn < 2 && sheet.found; turn++) {
    along = along.zxy;
    let p = follow(cell, up, along, own);
    let facing = dot(face, vec3f(along));
    let is_edge = (facing < 0.0 && p.columns.x < 2) || (facing > 0.0 && p.columns.y < 2);
    sheet.found = !is_edge && p.columns.x + p.columns.y >= FEWEST_COLUMNS && abs(p.slope) <= STEEPEST;
    sheet.normal += floor(0.501 - 200.0 * p.slope) / 200.0 * vec3f(along); // rounded as the twin packs it
    lift += (p.offset + abs(facing)) / 2.0;
  }
  return Sheet(sheet.found, normalize(sheet.normal), floor(8.0 * clamp(lift, 0.5, 2.75) + 0.501) / 8.0 * vec3f(up));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let ray = group_index(workgroup) * THREADS + me;
  if ray >= params.batch.count || geometry_ids[ray] != params.geometry { return; }
  let at = 3u * ray;
  let cell = vec3(cells[at], cells[at + 1u], cells[at + 2u]) - params.first_cell;
  let face = vec3(normals[at], normals[at + 1u], normals[at + 2u]);
  let to_eye = -normalize(ray_direction(ray));
  shift = 2u * (params.levels - 1u);
  ancestors[shift / 2u] = params.root;
  node = nodes[params.root];
  last_cell = vec3(0);

  var axis = select(vec3i(face != vec3(0.0)), vec3(1, 0, 0), all(face == vec3(0.0)));
  var sheet = Sheet();
  for (var turn = 0; turn < 3 && !sheet.found; turn++) {
    sheet = fit(cell, select(axis, -axis, dot(to_eye, vec3f(axis)) < 0.0), face);
    axis = axis.zxy;
  }
  if !sheet.found { return; }
  let side = select(1.0, -1.0, dot(sheet.normal, to_eye) < 0.0 && dot(sheet.lift, face) == 0.0);
  let normal = normalize(side * sheet.normal + max(0.0, LEAST_FACING - side * dot(sheet.normal, to_eye)) * to_eye);
  let lift = side * params.size * sheet.lift;
  normals[at] = normal.x;
  normals[at + 1u] = normal.y;
  normals[at + 2u] = normal.z;
  lifts[at] = lift.x;
  lifts[at + 1u] = lift.y;
  lifts[at + 2u] = lift.z;
}
