// Gives each point without a label the least one within its reach.
#include lib/neighbor_own.wgsl

struct Params { tree: Tree, most_square: F64, count: u32, items: u32 }

var<storage, read> labels: array<u32>;
var<storage, read> ranges: array<vec2u>;
var<storage, read_write> spread: array<u32>;

var<private> least: u32;

fn is_node_needed(node: u32) -> bool { return ranges[node].x < least; }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id);
  if at >= params.count { return; }
  let row = sorted[at].w;
  least = labels[at];
  if (least == NONE) & ((row & VOID) == 0u) {
    ask_from(at);
    start_walk();
    for (var leaf = next_node(LEAVES); leaf != 0u; leaf = next_node(LEAVES)) {
      let span = node_span(leaf);
      for (var other = span.x; other < span.y; other++) {
        if labels[other] < least && is_point_within_limit(sorted[other]) { least = labels[other]; }
      }
    }
  }
  spread[row & ~VOID] = least;
}
