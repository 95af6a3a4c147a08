// Writes the centre of each small triangle, and NaN for a large one, so that their bounds are the small ones' alone.
#include lib/bvh_input.wgsl

struct Params { count: u32, large: f32 }

var<storage, read_write> centers: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let box = box_of(input_triangle(index));
  let center = select(bitcast<vec3u>((box.low + box.high) * 0.5), vec3(NONE), largest(box.high - box.low) > params.large);
  centers[3u * index] = center.x;
  centers[3u * index + 1u] = center.y;
  centers[3u * index + 2u] = center.z;
}
