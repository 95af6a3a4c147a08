// Walks the hierarchy depth first. The kernel defines a type Query, choose(query, node) -> Choice, and
// farthest(query), the greatest distance that it may still want.
//
// Children that are put off wait on a stack. When that overflows it is emptied, and the walk later
// climbs through the parents to find what was lost, so no tree is too deep. That needs the distances to be the same each
// time that a query asks about a node, so the arithmetic behind them must leave a compiler no choice of what to fuse.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl

// Marks the link to a node or leaf that is finished, when nothing waits on the stack.
const DONE = 0x40000000u;

#if NARROW
// Casts are quickest with a short stack in shared memory. A longer one lets fewer threads run at once.
#if SLENDER
const STACK = 19u;
#else
const STACK = 15u;
#endif
const STACKS = NARROW_THREADS; // interleaved
var<workgroup> put_off: array<u32, STACK * STACKS>;
#else
// A search for the nearest triangle puts much off, and soon wants little of it. So the ranks are kept too.
const STACK = 32u;
const STACKS = 1u;
var<private> put_off: array<u32, STACK>;
var<private> put_off_ranks: array<i32, STACK>;
#endif

// How many nodes a thread may visit while its neighbours wait at a leaf.
#if SHARING
const STEPS = 3u;
#else
const STEPS = 2u;
#endif

// The walk takes the wanted children, and the one with the least distance first.
struct Choice { wanted: vec4<bool>, distances: vec4f }

const UNWANTED = 0x7fffffff;

// Top is the thread's next free place in put_off. The link is NONE once the walk is over.
struct Walk { link: u32, top: u32, overflowed: bool }

struct Leaf { first: u32, end: u32 }

fn start_walk(root: u32, me: u32) -> Walk {
  return Walk(root, me % STACKS, false);
}

fn leave(walk: ptr<function, Walk>, query: Query) {
#if !NARROW
  #unroll
  for (var dropped = 0u; dropped < 2u; dropped++) {
    if (*walk).top > 1u && put_off_ranks[(*walk).top - 1u] > (bitcast<i32>(farthest(query)) | 3) { (*walk).top--; }
  }
#endif
  if (*walk).top >= STACKS {
    (*walk).top -= STACKS;
    (*walk).link = put_off[(*walk).top];
  } else {
    (*walk).link |= DONE;
  }
}

// Integers that order a node's children, without ties. The lowest two bits say which child it is.
fn ranks_of(choice: Choice) -> vec4i {
  return (bitcast<vec4i>(choice.distances) & vec4(~3)) | vec4(0, 1, 2, 3);
}

fn wanted_ranks(choice: Choice, node: Node) -> vec4i {
  return select(vec4(UNWANTED), ranks_of(choice), choice.wanted & vec4(true, true, node.links.zw != vec2(NONE)));
}

fn link_of(node: Node, rank: i32) -> u32 {
  let pair = select(node.links.xz, node.links.yw, (rank & 1) != 0);
  return select(pair.x, pair.y, (rank & 2) != 0);
}

fn make_room(walk: ptr<function, Walk>, links: u32) {
  if (*walk).top >= (STACK + 1u - links) * STACKS {
    (*walk).top %= STACKS;
    (*walk).overflowed = true;
  }
}

fn put(walk: ptr<function, Walk>, node: Node, rank: i32) {
  put_off[(*walk).top] = link_of(node, rank);
#if !NARROW
  put_off_ranks[(*walk).top] = rank;
#endif
  (*walk).top += STACKS;
}

// Sorts the ranks only as far as they are wanted, which is seldom past the second.
fn visit(walk: ptr<function, Walk>, query: Query) {
  let node = load_node((*walk).link);
  let ranks = wanted_ranks(choose(query, node), node);
  let low = min(ranks.xy, ranks.zw);
  let high = max(ranks.xy, ranks.zw);
  let first = min(low.x, low.y);
  let middle = vec2(max(low.x, low.y), min(high.x, high.y));
  let second = min(middle.x, middle.y);
  if second != UNWANTED {
    let third = max(middle.x, middle.y);
    if third != UNWANTED {
      make_room(walk, 3u);
      let fourth = max(high.x, high.y);
      if fourth != UNWANTED { put(walk, node, fourth); }
      put(walk, node, third);
    }
    make_room(walk, 1u);
    put(walk, node, second);
  }
  if first == UNWANTED { leave(walk, query); } else { (*walk).link = link_of(node, first); }
}

fn least(v: vec4i) -> i32 { return min(min(v.x, v.y), min(v.z, v.w)); }

// Returns the next wanted sibling of a finished link or of its nearest ancestor that has one, or NONE.
fn climb(finished: u32, query: Query) -> u32 {
  var child = finished;
  for (var parent = parent_of(finished); parent != NONE; ) {
    let node = load_node(parent);
    let choice = choose(query, node);
    let own = least(select(vec4(UNWANTED), ranks_of(choice), node.links == vec4(child)));
    let ranks = wanted_ranks(choice, node);
    let next = least(select(vec4(UNWANTED), ranks, ranks > vec4(own)));
    if next != UNWANTED { return link_of(node, next); }
    child = parent;
    parent = node.parent;
  }
  return NONE;
}

// Takes a few steps of a walk that is not over, and returns the triangles that they lead to, which may be none.
fn advance(walk: ptr<function, Walk>, query: Query) -> Leaf {
  #unroll
  for (var taken = 0u; taken < STEPS; taken++) {
    if (*walk).link < DONE { visit(walk, query); }
  }
  var leaf = Leaf();
  if ((*walk).link & (LEAF | DONE)) == LEAF {
    leaf.first = (*walk).link % MORE;
    leaf.end = leaf.first + 1u + ((*walk).link - LEAF) / MORE;
    leave(walk, query);
  }
  if ((*walk).link & DONE) != 0u {
    let finished = (*walk).link - DONE;
    (*walk).link = NONE;
    if (*walk).overflowed { (*walk).link = climb(finished, query); }
  }
  return leaf;
}
