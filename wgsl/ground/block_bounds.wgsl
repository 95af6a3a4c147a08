// Gives each block the heights between which seeds stay, which leaves out clumps of noise and roofs.
// The window's cells are blocks. internal/spatial/ground/blocks_cpu.go is the twin, and explains the tests.
#include lib/ground_window.wgsl

var<storage, read> lowest: array<u32>;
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

// A walk's ending is counted in x if it is at a wall, and in y if it is in the terrain. The way to a wall is in z.
const IN_TERRAIN = vec3(0, 1, 0);
const IN_NOTHING = vec3(0, 0, 0);

const UNBOUNDED = vec4(0, 0x7fffffff, 0x7fffffff, 0);

fn walk(block: i32, start: i32, heading: vec2i) -> vec3i {
  let l = params.limits;
  var at = place_of(block);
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
  }
  return IN_NOTHING;
}

fn bounds_of(block: i32, height: i32) -> vec4i {
  var level = 0;
  for (var k = 0; k < 8; k++) {
    let other = lowest[block + index_of(direction(k))];
    level += i32((other != NO_SPOT) & (abs(height_of(other) - height) < params.limits.level_height));
  }
  var endings = vec3(0);
  for (var k = 0; (k < 8) & (level >= 4) & (endings.y < 2); k++) { endings += walk(block, height, direction(k)); }
  let ceiling = select(UNBOUNDED.y, height - params.limits.level_height, (endings.x >= 7) | ((endings.x >= 5) & (endings.y == 0)));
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
