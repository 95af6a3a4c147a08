// Gives each cell its first state. A seed stays one above the floor of its block, and below the ceilings of those around.
// A spot above its block's lid is taken out.
#include lib/ground_window.wgsl

var<storage, read> seeds: array<u32>;
var<storage, read> bounds: array<vec4i>;
var<storage, read_write> clean: array<u32>;
var<storage, read_write> states: array<u32>;

const RIM_BLOCKS = 2;

fn bounds_at(block: vec2i) -> vec4i { return bounds[block.y * (params.columns / BLOCK_SIDE) + block.x]; }

fn stays(block: vec2i, height: i32) -> bool {
  var ceiling = height;
  for (var y = -RIM_BLOCKS; y <= RIM_BLOCKS; y++) {
    for (var x = -RIM_BLOCKS; x <= RIM_BLOCKS; x++) { ceiling = min(ceiling, bounds_at(block + vec2(x, y)).y); }
  }
  return (height >= bounds_at(block).x) & (height <= ceiling);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let block = place_of(cell) / BLOCK_SIDE;
  let spot = select(clean[cell], NO_SPOT, height_of(clean[cell]) > bounds_at(block).z);
  var state = select(CANDIDATE, BARRED, spot == NO_SPOT);
  if seeds[cell] != NO_SPOT && stays(block, height_of(spot)) { state = 0u; }
  clean[cell] = spot;
  states[cell] = state;
}
