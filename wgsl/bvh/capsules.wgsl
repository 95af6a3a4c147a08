// Gives each child its capsule, in a launch for each end. The first leaves a ball around that end, and the second runs
// the axis from there to the other end's ball.
#include lib/launch.wgsl
#include lib/capsules.wgsl
#include lib/spans.wgsl

struct Params { count: u32, end: u32 }

var<storage, read> links: array<vec4u>;
var<storage, read_write> nodes: array<vec4u>;

fn add_end(at: u32, end: Span) {
  let center = (end.first.xyz + end.second.xyz) * 0.5;
  let radius = 0.5 * length(end.second.xyz - end.first.xyz) + 1e-17; // covers lengths whose squares underflow
  if params.end == 0u {
    nodes[at] = with_word(center, bitcast<u32>(radius));
    return;
  }
  let first = bitcast<vec4f>(nodes[at]);
  let way = center - first.xyz;
  let axis = normalize(select(vec3(1.0), way, largest(abs(way)) > 1e-18));
  nodes[at] = with_word(first.xyz, bitcast<u32>(max(first.w, radius)));
  nodes[at + 1u] = with_word(axis, bitcast<u32>(length(way)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index + 1u >= params.count { return; }
  let other_end = links[index].z;
  let split = links[index].w;
  add_end(capsule_index(index, 0u), span_of(min(index, other_end), split, params.count));
  add_end(capsule_index(index, 1u), span_of(split + 1u, max(index, other_end), params.count));
}
