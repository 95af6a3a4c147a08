// Disjoint sets of indices, which any threads may join at once. The array starts as zeros.
//
// A root goes under one of higher priority, which is a hash of its index, so trees stay shallow in any order of work.
// Only an exchange gives a root a parent, and every later parent is one of its ancestors. So a stale load still leads
// up the right tree, and a failed exchange tells how to go on. No thread waits for another.

// 0 for a root, and else the parent plus 1.
var<storage, read_write> parents: array<atomic<u32>>;

// No two indices have the same.
fn priority(index: u32) -> u32 {
  let mixed = index * 0x9e3779b1u;
  return (mixed ^ (mixed >> 15u)) * 0x85ebca6bu;
}

// While others join sets, the result may have ceased to be a root. Equal results still mean one set.
fn find_root(index: u32) -> u32 {
  var at = index;
  var parent = atomicLoad(&parents[at]);
  while parent != 0u {
    let grandparent = atomicLoad(&parents[parent - 1u]);
    if grandparent != 0u { atomicStore(&parents[at], grandparent); }
    at = parent - 1u;
    parent = grandparent;
  }
  return at;
}

fn join_sets(a: u32, b: u32) {
  var pair = vec2(a, b);
  loop {
    pair = vec2(find_root(pair.x), find_root(pair.y));
    if pair.x == pair.y { return; }
    pair = select(pair, pair.yx, priority(pair.x) > priority(pair.y));
    let exchange = atomicCompareExchangeWeak(&parents[pair.x], 0u, pair.y + 1u);
    if exchange.exchanged { return; }
    if exchange.old_value != 0u { pair.x = exchange.old_value - 1u; }
  }
}
