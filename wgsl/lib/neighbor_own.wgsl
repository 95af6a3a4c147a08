// Lets the index's own points ask, by their place in `sorted`. Params has the fields `most_square` and `items`.
#include lib/neighbor_walk.wgsl
#include lib/splits.wgsl

var<storage, read> splits: array<u32>;

// The point is not void.
fn ask_from(at: u32) {
  let row = sorted[at].w;
  let item = part_holding(row, params.items);
  set_query(exact_point(row), vec2(splits[item], splits[item + 1u] - splits[item]), row, at / params.tree.leaf_size);
  set_limit(params.most_square, NONE);
}
