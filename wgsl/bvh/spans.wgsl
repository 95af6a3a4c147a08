// Fills nine levels of the segment tree. A workgroup makes 256 spans of the lowest of them, and all that lie above those.
#include lib/launch.wgsl
#include lib/spans.wgsl

struct Params { count: u32, level: u32 }

var<storage, read> triangles: array<vec4u>;
var<storage, read_write> spans: array<vec4u>;

fn store_box(at: u32, level: u32, index: u32, turn: u32) {
  var box: Box;
  if level == 0u {
    box = box_of_triangles(index * BLOCK, (index + 1u) * BLOCK, turn);
  } else {
    box = joined(box_of_span(level - 1u, 2u * index, turn), box_of_span(level - 1u, 2u * index + 1u, turn));
  }
  spans[at] = with_word(box.low, turn);
  spans[at + 1u] = with_word(box.high, 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  var level = params.level;
  for (var width = THREADS; width > 0u; width /= 2u) {
    let index = group_index(workgroup) * width + me;
    if me < width && index < ((params.count / BLOCK) >> level) {
      store_box(span_place(level, index), level, index, 0u);
#if SLENDER
      store_box(span_place(level, index) + 2u, level, index, turn_for((index * BLOCK) << level, ((index + 1u) * BLOCK) << level));
#endif
    }
    level++;
    storageBarrier();
  }
}
