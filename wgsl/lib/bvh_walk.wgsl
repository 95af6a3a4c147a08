// Walks the hierarchy depth first. The kernel defines a type Query, and choose(query, index, node) -> Choice.
//
// Children that are put off wait on a stack in shared memory. When that overflows it is emptied, and the walk later
// climbs through the parents to find what was lost, so no tree is too deep. That needs right_first to be the same each
// time that a query asks about a node, so the arithmetic behind it must leave a compiler no choice of what to fuse.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl

const STACK = 15u;
// How many nodes a thread may visit while its neighbours wait at a leaf.
#if SLENDER
const STEPS = 4u;
#else
const STEPS = 6u;
#endif
// Marks the link to a node or leaf that is finished, when nothing waits on the stack.
const DONE = 0x40000000u;

var<workgroup> put_off: array<u32, STACK * THREADS>;

struct Choice { left: bool, right: bool, right_first: bool }

// Top is the thread's next free place in put_off. The link is NONE once the walk is over.
struct Walk { link: u32, top: u32, overflowed: bool }

struct Leaf { first: u32, end: u32 }

fn start_walk(root: u32, me: u32) -> Walk {
  return Walk(root, me, false);
}

fn leave(walk: ptr<function, Walk>) {
  if (*walk).top >= THREADS {
    (*walk).top -= THREADS;
    (*walk).link = put_off[(*walk).top];
  } else {
    (*walk).link |= DONE;
  }
}

fn visit(walk: ptr<function, Walk>, query: Query) {
  let node = load_node((*walk).link);
  let choice = choose(query, (*walk).link, node);
  let go_right = choice.right & (choice.right_first | !choice.left);
  if choice.left & choice.right {
    if (*walk).top < STACK * THREADS {
      put_off[(*walk).top] = select(node.right, node.left, go_right);
      (*walk).top += THREADS;
    } else {
      (*walk).top %= THREADS;
      (*walk).overflowed = true;
    }
  }
  if choice.left | choice.right {
    (*walk).link = select(node.left, node.right, go_right);
  } else {
    leave(walk);
  }
}

// Returns the nearest second child above a finished link that the query chooses, or NONE.
fn climb(finished: u32, query: Query) -> u32 {
  for (var child = finished; ; ) {
    let parent = parent_of(child);
    if parent == NONE { break; }
    let node = load_node(parent);
    let choice = choose(query, parent, node);
    let second = select(node.right, node.left, choice.right_first);
    if select(choice.right, choice.left, choice.right_first) & (second != child) { return second; }
    child = parent;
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
