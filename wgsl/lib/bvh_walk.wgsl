// Walks the hierarchy depth first. The kernel defines a type Query, and choose(query, node) -> Choice.
//
// Children that are put off wait on a stack in shared memory. When that overflows it is emptied, and the walk later
// climbs through the parents to find what was lost, so no tree is too deep. That needs the distances to be the same each
// time that a query asks about a node, so the arithmetic behind them must leave a compiler no choice of what to fuse.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl

// With NARROW a workgroup has half the threads, which leaves room for the longer stack that crossing slivers need.
// That costs time too, since fewer threads fit on a core.
#if NARROW
const WALKERS = THREADS / 2u;
#if SLENDER
const STACK = 21u;
#else
const STACK = 15u;
#endif
#else
const WALKERS = THREADS;
const STACK = 15u;
#endif
// How many nodes a thread may visit while its neighbours wait at a leaf.
const STEPS = 3u;
// Marks the link to a node or leaf that is finished, when nothing waits on the stack.
const DONE = 0x40000000u;

var<workgroup> put_off: array<u32, STACK * WALKERS>;

// The walk takes the wanted children, and the one with the least distance first.
struct Choice { wanted: vec4<bool>, distances: vec4f }

const UNWANTED = 0x7fffffff;

// Top is the thread's next free place in put_off. The link is NONE once the walk is over.
struct Walk { link: u32, top: u32, overflowed: bool }

struct Leaf { first: u32, end: u32 }

fn start_walk(root: u32, me: u32) -> Walk {
  return Walk(root, me, false);
}

fn leave(walk: ptr<function, Walk>) {
  if (*walk).top >= WALKERS {
    (*walk).top -= WALKERS;
    (*walk).link = put_off[(*walk).top];
  } else {
    (*walk).link |= DONE;
  }
}

// Integers that order a node's children, without ties.
fn ranks_of(choice: Choice) -> vec4i {
  return (bitcast<vec4i>(choice.distances) & vec4(~3)) | vec4(0, 1, 2, 3);
}

fn wanted_ranks(choice: Choice, node: Node) -> vec4i {
  return select(vec4(UNWANTED), ranks_of(choice), choice.wanted & vec4(true, true, node.links.zw != vec2(NONE)));
}

struct Children { ranks: vec4i, links: vec4u }

// Puts x and z in order, and y and w, and then swaps the middle two.
fn exchange(c: Children) -> Children {
  let swap = c.ranks.zw < c.ranks.xy;
  return Children(
    vec4(min(c.ranks.xy, c.ranks.zw), max(c.ranks.xy, c.ranks.zw)).xzyw,
    vec4(select(c.links.xy, c.links.zw, swap), select(c.links.zw, c.links.xy, swap)).xzyw);
}

fn in_order(children: Children) -> Children {
  let c = exchange(exchange(children));
  return Children(
    vec4(c.ranks.x, min(c.ranks.y, c.ranks.z), max(c.ranks.y, c.ranks.z), c.ranks.w),
    select(c.links, c.links.xzyw, c.ranks.z < c.ranks.y));
}

fn put(walk: ptr<function, Walk>, rank: i32, link: u32) {
  if rank != UNWANTED {
    put_off[(*walk).top] = link;
    (*walk).top += WALKERS;
  }
}

fn visit(walk: ptr<function, Walk>, query: Query) {
  let node = load_node((*walk).link);
  let children = in_order(Children(wanted_ranks(choose(query, node), node), node.links));
  if (children.ranks.y != UNWANTED) & ((*walk).top >= (STACK - 2u) * WALKERS) {
    (*walk).top %= WALKERS;
    (*walk).overflowed = true;
  }
  put(walk, children.ranks.w, children.links.w);
  put(walk, children.ranks.z, children.links.z);
  put(walk, children.ranks.y, children.links.y);
  (*walk).link = children.links.x;
  if children.ranks.x == UNWANTED { leave(walk); }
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
    if next != UNWANTED { return select(select(node.links.x, node.links.y, (next & 1) != 0), select(node.links.z, node.links.w, (next & 1) != 0), (next & 2) != 0); }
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
    leave(walk);
  }
  if ((*walk).link & DONE) != 0u {
    let finished = (*walk).link - DONE;
    (*walk).link = NONE;
    if (*walk).overflowed { (*walk).link = climb(finished, query); }
  }
  return leaf;
}
