// Leaves out the spots that too few others come down to. The arguments are those of supportTest.
#include lib/ground_window.wgsl

var<storage, read> spots: array<u32>;
var<storage, read_write> kept: array<u32>;

fn is_supported(cell: i32, height: i32) -> bool {
  let depth = params.arguments.x;
  let slope = params.arguments.y;
  let share = params.arguments.z;
  let enough = params.arguments.w;
  // The spot will count itself.
  var present = -1;
  var supports = -1;
  for (var y = -NEARBY; (y <= NEARBY) & (supports < enough); y++) {
    for (var x = -NEARBY; x <= NEARBY; x++) {
      let other = spots[cell + index_of(vec2(x, y))];
      present += i32(other != NO_SPOT);
      supports += i32((other != NO_SPOT) & (height_of(other) <= height + depth + ((slope * max(abs(x), abs(y))) >> 4u)));
    }
  }
  return supports >= min(enough, present / share);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  var spot = spots[cell];
  if spot != NO_SPOT && !is_supported(cell, height_of(spot)) { spot = NO_SPOT; }
  kept[cell] = spot;
}
