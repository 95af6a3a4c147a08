// Gives each block the heights between which seeds stay, which leaves out clumps of noise and roofs.
// The window's cells are blocks. internal/spatial/ground/blocks_cpu.go is the twin, and explains the tests.
#include lib/ground_window.wgsl

var<storage, read> lowest: array<u32>;
var<storage, read> clean: array<u32>;
// The floor, the ceiling and the lid.
var<storage, read_write> bounds: array<vec4i>;

const RING_START = 3;
const RING_REACH = 4;

fn floor_of(block: i32) -> i32 {
  var count = 0;
  var least = NO_SPOT;
  for (var y = -RING_REACH; y <= RING_REACH; y++) {
    for (var x = -RING_REACH; x <= RING_REACH; x++) {
      let other = select(NO_SPOT, lowest[block + index_of(vec2(x, y))], max(abs(x), abs(y)) >= RING_START);
      count += i32(other != NO_SPOT);
      least = min(least, other);
    }
  }
  return select(0, height_of(least) - params.limits.clump_depth, count >= 8);
}

// A walk's ending is counted in x if it is at a wall, and in y if it is in the terrain. The way to a wall, or to the last seed, is in z.
const IN_TERRAIN = vec3(0, 1, 0);

const UNBOUNDED = vec4(0, 0x7fffffff, 0x7fffffff, 0);

fn walk(origin: vec2i, start: i32, heading: vec2i) -> vec3i {
  let l = params.limits;
  var at = origin;
  var reached = 0;
  var last = start;
  var level = start;
  var gap = 0;
  var was_wall = false;
  for (var walked = 1; walked <= l.roof_blocks; walked++) {
    at += heading;
    if !is_inside(at) { break; }
    gap++;
    let other = lowest[index_of(at)];
    if other == NO_SPOT { continue; }
    let height = height_of(other);
    let is_wall = !was_wall & (abs(height - last) > l.wall_height + ((l.wall_slope * BLOCK_SIDE * min(gap, 4)) >> 4u));
    if is_wall {
      if start - height > l.wall_height { return vec3(1, 0, walked); }
      level = height;
    } else if (abs(height - level) > l.drift_height + ((l.drift_slope * BLOCK_SIDE * walked) >> 4u)) | (walked == l.roof_blocks) {
      return IN_TERRAIN;
    }
    last = height;
    gap = 0;
    was_wall = is_wall;
    reached = walked;
  }
  return vec3(0, 0, reached);
}

fn is_sheer(origin: vec2i, start: i32, heading: vec2i, walked: i32) -> bool {
  let least = 2 * (start - height_of(lowest[index_of(origin + walked * heading)])) / 3;
  var last = start;
  for (var along = 0; along < BLOCK_SIDE * (walked + 1); along++) {
    var spot = NO_SPOT;
    for (var i = 0; i < BLOCK_SIDE; i++) {
      let cell = BLOCK_SIDE * origin + along * heading + i * abs(heading.yx);
      spot = min(spot, clean[cell.y * params.columns * BLOCK_SIDE + cell.x]);
    }
    if spot == NO_SPOT { continue; }
    if last - height_of(spot) > least { return true; }
    last = min(height_of(spot), start);
  }
  return false;
}

fn is_corner_roof(corner: vec2i, start: i32, inward: vec2i) -> bool {
  var span = vec2(0);
  for (var axis = 0; axis < 2; axis++) {
    let heading = inward * vec2(1 - axis, axis);
    let ending = walk(corner, start, heading);
    if ending.x == 0 || !is_sheer(corner, start, heading, ending.z) { return false; }
    span += ending.z * heading;
  }
  for (var sixteenths = 10; sixteenths < 16; sixteenths++) {
    let other = lowest[index_of(corner + inward * ((abs(span) * sixteenths + 8) / 16))];
    if (other != NO_SPOT) & (start - height_of(other) <= params.limits.wall_height) { return true; }
  }
  return false;
}

fn bounds_of(block: i32, height: i32) -> vec4i {
  var level = 0;
  for (var k = 0; k < 8; k++) {
    let other = lowest[block + index_of(direction(k))];
    level += i32((other != NO_SPOT) & (abs(height_of(other) - height) < params.limits.level_height));
  }
  var endings = vec3(0);
  var outward = vec2(0);
  var corner = place_of(block);
  for (var k = 0; (k < 8) & (level >= 4) & (endings.y < 2); k++) {
    let ending = walk(place_of(block), height, direction(k));
    endings += ending;
    if (ending.x + ending.y == 0) & ((k & 1) == 0) {
      outward += direction(k);
      corner += max(ending.z - 1, 0) * direction(k);
    }
  }
  var is_roof = (endings.x >= 7) | ((endings.x >= 5) & (endings.y == 0));
  if !is_roof & (endings.y == 0) & all(outward != vec2(0)) { is_roof = is_corner_roof(corner, height, -outward); }
  let ceiling = select(UNBOUNDED.y, height - params.limits.level_height, is_roof);
  return vec4(floor_of(block), ceiling, select(UNBOUNDED.z, ceiling, (endings.x == 8) & (endings.z >= 8 * 5)), 0);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  var own = UNBOUNDED;
  let spot = lowest[cell];
  if spot != NO_SPOT { own = bounds_of(cell, height_of(spot)); }
  bounds[cell] = own;
}
