// Gives the ground's cells their own plane, and any other cell with points the mean of the nearest of those around it.
#include lib/ground_links.wgsl

var<storage, read> spots: array<u32>;
var<storage, read> states: array<u32>;
var<storage, read> gradients: array<u32>;
var<storage, read_write> planes: array<vec2u>;

fn centre_height(cell: i32, gradient: vec2i) -> u32 {
  let spot = clean[cell];
  return u32(max(1, height_of(spot) - rise_from_centre(gradient, sixteenths_of(spot))));
}

fn mean_plane(cell: i32) -> vec2u {
  var weights = 0;
  var heights = 0u;
  var slopes = vec2(0);
  for (var k = 0; k < 8; k++) {
    for (var i = 0; i < SECTOR_CELLS; i++) {
      let shift = sectors[k * SECTOR_CELLS + i];
      let other = cell + index_of(shift);
      if states[other] >= CANDIDATE { continue; }
      let weight = 240 / rough_length(8 * shift);
      let gradient = unpack_gradient(gradients[other]);
      weights += weight;
      heights += u32(weight) * centre_height(other, gradient);
      slopes += weight * gradient;
      break;
    }
  }
  if weights == 0 { return vec2(0u); }
  return vec2(heights / u32(weights), pack_gradient(slopes / weights));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  var plane = vec2(0u);
  if states[cell] < CANDIDATE {
    plane = vec2(centre_height(cell, unpack_gradient(gradients[cell])), gradients[cell]);
  } else if spots[cell] != NO_SPOT {
    plane = mean_plane(cell);
  }
  planes[cell] = plane;
}
