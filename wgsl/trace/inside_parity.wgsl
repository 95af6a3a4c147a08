// Flips the sign of each query from which most of the sample rays cross the meshes an odd number of times.
// Ties on edges are broken, so a ray that passes through the surface there counts once, and one that grazes it 0 or 2 times.
#include lib/points.wgsl
#include lib/distances.wgsl
#include lib/watertight.wgsl

var<storage, read> directions: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = query_at(thread_index(id));
  if !is_query(index) || largest(abs(query_point(index))) > REACH { return; }
  var votes = 0u;
  for (var sample = 0u; sample < params.samples; sample++) {
    let ray = aim(query_point(index), directions[sample].xyz, 0.0, 2.0 * REACH);
    var walk = start_walk(params.root, me);
    var crossings = 0u;
    while walk.link != NONE {
      for (var leaf = advance(&walk, query_of(ray, 0.0)); leaf.first < leaf.end; leaf.first++) {
        let triangle = load_triangle(leaf.first);
        let crossing = cross_triangle(ray, triangle, true);
        if crossing.found && crossing.t >= 0.0 { crossings++; }
      }
    }
    votes += crossings & 1u;
  }
  if 2u * votes > params.samples { flip_sign(index); }
}
