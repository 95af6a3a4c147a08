// A segment tree over the sorted triangles, which gives any range's box in logarithmic time. Nodes get their boxes
// from it, so no workgroup has to see another's writes.
// Span i of level k is the 2^k blocks from i * 2^k on, and exists if they are all full. The kernel declares `spans`.
#include lib/bvh_triangles.wgsl
#include lib/turns.wgsl

const BLOCK = 8u;

// In vec4u: a box, and with SLENDER another that is turned along the triangles.
#if SLENDER
const SPAN_SIZE = 4u;
#else
const SPAN_SIZE = 2u;
#endif

const EMPTY = Box(vec3(3e38), vec3(-3e38));

fn span_place(level: u32, index: u32) -> u32 { return SPAN_SIZE * (((2u * index + 1u) << level) - 1u); }

fn joined(a: Box, b: Box) -> Box { return Box(min(a.low, b.low), max(a.high, b.high)); }

fn padded(box: Box) -> Box {
  let padding = PADDING * largest(max(abs(box.low), abs(box.high)));
  return Box(box.low - padding, box.high + padding);
}

fn box_of_triangles(first: u32, end: u32, turn: u32) -> Box {
  var box = EMPTY;
  for (var index = first; index < end; index++) {
    var t = load_triangle(index);
    if turn != 0u { t = Triangle(in_axes(turn, t.a), in_axes(turn, t.b), in_axes(turn, t.c), 0u, 0u, false); }
    box = joined(box, box_of(t));
  }
  return box;
}

fn box_of_span(level: u32, index: u32, turn: u32) -> Box {
  let at = span_place(level, index) + select(0u, 2u, turn != 0u);
  let box = Box(xyz(spans[at]), xyz(spans[at + 1u]));
  let own = spans[at].w;
  if turn == 0u || turn == own { return box; }
  let center = in_axes(turn, from_axes(own, 0.5 * (box.low + box.high)));
  let half = 0.5 * (box.high - box.low);
  let reach = abs(in_axes(turn, from_axes(own, vec3(half.x, 0.0, 0.0))))
    + abs(in_axes(turn, from_axes(own, vec3(0.0, half.y, 0.0))))
    + abs(in_axes(turn, from_axes(own, vec3(0.0, 0.0, half.z))));
  return padded(Box(center - reach, center + reach));
}

fn box_of_range(first: u32, end: u32, turn: u32) -> Box {
  var range = vec2(first + BLOCK - 1u, end) / BLOCK;
  let loose_end = min(range.x * BLOCK, end);
  var box = joined(box_of_triangles(first, loose_end, turn), box_of_triangles(max(range.y * BLOCK, loose_end), end, turn));
  for (var level = 0u; range.x < range.y; level++) {
    if (range.x & 1u) == 1u { box = joined(box, box_of_span(level, range.x, turn)); }
    if (range.y & 1u) == 1u { box = joined(box, box_of_span(level, range.y - 1u, turn)); }
    range = vec2(range.x + 1u, range.y) / 2u;
  }
  return box;
}

// Goes by a few of the triangles.
fn turn_for(first: u32, end: u32) -> u32 {
  var sum = vec3(0.0);
  for (var eighth = 1u; eighth < 8u; eighth += 2u) {
    let axis = long_axis(load_triangle(first + (end - first) * eighth / 8u));
    sum += select(axis, -axis, dot(axis, sum) < 0.0);
  }
  return turn_along(sum);
}
