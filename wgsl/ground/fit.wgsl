// Fits the gradients of the cells that joined the ground from one round to another, which are the arguments.
#include lib/ground_links.wgsl

var<storage, read> states: array<u32>;
var<storage, read_write> gradients: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let state = i32(states[cell]);
  if (state < params.arguments.x) | (state > params.arguments.y) { return; }
  var fit = EMPTY_FIT;
  for (var k = 0; k < 8; k++) {
    let link = link_to_neighbour(cell, k);
    if states[link.cell] < CANDIDATE { fit = fit_with(fit, link); }
  }
  gradients[cell] = pack_gradient(gradient_of(fit));
}
