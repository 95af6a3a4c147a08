// Gives each node the dipole that stands for its triangles from afar: their centroid and the squared distance from
// which that holds, then the sum of area times normal.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl
#include lib/spans.wgsl

struct Params { count: u32, radii_away: f32 }

var<storage, read_write> dipoles: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index + 1u >= params.count { return; }
  let node = load_node(index);
  let sums = span_of(min(index, node.other_end), max(index, node.other_end), params.count);
  var center = vec4(0.0, 0.0, 0.0, -1.0); // without area, a node is never opened
  if sums.first.w > 1e-37 {
    let centroid = sums.first.xyz / sums.first.w;
    let low = min(node.left_box.low, node.right_box.low);
    let high = max(node.left_box.high, node.right_box.high);
    let reach = params.radii_away * max(centroid - low, high - centroid);
    center = vec4(centroid, dot(reach, reach));
  }
  dipoles[2u * index] = center;
  dipoles[2u * index + 1u] = sums.second;
}
