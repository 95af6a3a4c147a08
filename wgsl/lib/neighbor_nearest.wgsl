// The k nearest points to the query, in two walks. The first keeps only rough squares, in registers, and finds a bound
// on the last neighbour's. The second lists the points within that, which are hardly more than k. Only those are
// measured exactly and ranked, by all threads in step. The kernel sets CAPACITY, which is at least k, and the
// first walk's SLOTS.
#include lib/neighbor_walk.wgsl

const MOST_LEAF_SIZE = 24u;
const MOST_CANDIDATES = CAPACITY + CAPACITY / 2u + 2u + MOST_LEAF_SIZE;

// Each entry is an exact square and a row.
var<private> nearest: array<vec3u, CAPACITY>;

// Returns a rough square within which lie at least k points, or limit.outer. Where k exceeds the slots, each slot
// stands for a group of points, by the farthest of them.
fn bound_nearest(k: u32) -> f32 {
  let group = (k + SLOTS - 1u) / SLOTS;
  let unused = SLOTS - (k + group - 1u) / group;
  var slots: array<f32, SLOTS>; // ascending
  #unroll
  for (var i = 0u; i < SLOTS; i++) {
    slots[i] = select(limit.outer, 0.0, i < unused);
  }
  var farthest = 0.0;
  var grouped = 0u;
  start_walk();
  for (var leaf = next_node(ROUGH_LEAVES); leaf != 0u; leaf = next_node(ROUGH_LEAVES)) {
    let first = (leaf - params.tree.leaves) * params.tree.leaf_size;
    for (var i = 0u; i < params.tree.leaf_size; i++) {
      let square = rough_square(sorted[first + i]);
      if square >= slots[SLOTS - 1u] { continue; }
      farthest = max(farthest, square);
      grouped++;
      if grouped < group { continue; }
      #unroll
      for (var slot = 0u; slot < SLOTS; slot++) {
        let kept = min(slots[slot], farthest);
        farthest = max(slots[slot], farthest);
        slots[slot] = kept;
      }
      farthest = 0.0;
      grouped = 0u;
    }
    // What could hardly lower the bound is not worth a visit, and copies of one point cannot.
    limit.outer = slots[SLOTS - 1u] * 0.9 - 0x1p-120f;
  }
  return slots[SLOTS - 1u];
}

// Puts a point in its place among `found` others. The last drops out if there were k.
fn rank_nearest(square: F64, row: u32, found: u32, k: u32) {
  var at = min(found, k - 1u);
  for (; at > 0u; at--) {
    let other = nearest[at - 1u];
    if !ranks_before(square, row, other.xy, other.z) { break; }
    nearest[at] = other;
  }
  nearest[at] = vec3(square, row);
}

// Fills `nearest` with up to k points whose exact squares are at most the given one, and returns how many.
fn find_nearest(k: u32, most_square: F64) -> u32 {
  set_limit(most_square, NONE);
  let given = limit.outer;
  let bound = min(given, outer_square(bound_nearest(k)));
  limit.outer = bound;

  var candidates: array<u32, MOST_CANDIDATES>;
  var found = 0u;
  start_walk();
  while walk.node != 0u {
    var listed = 0u;
    while listed <= MOST_CANDIDATES - MOST_LEAF_SIZE {
      let leaf = next_node(LEAVES);
      if leaf == 0u { break; }
      let first = (leaf - params.tree.leaves) * params.tree.leaf_size;
      for (var i = 0u; i < params.tree.leaf_size; i++) {
        let point = sorted[first + i];
        if rough_square(point) <= limit.outer {
          candidates[listed] = point.w;
          listed++;
        }
      }
    }
    for (var i = 0u; i < listed; i++) {
      let row = candidates[i];
      let square = exact_square(query.exact, exact_point(row));
      if !is_within_limit(square, row) { continue; }
      rank_nearest(square, row, found, k);
      found = min(found + 1u, k);
      if found == k {
        limit.square = nearest[k - 1u].xy;
        limit.row = nearest[k - 1u].z;
      }
    }
    set_limit(limit.square, limit.row);
    limit.outer = min(limit.outer, bound);
  }
  return found;
}
