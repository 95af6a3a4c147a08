// Walks the hierarchy depth first. The kernel defines a type Query, and choose(query, index, node) -> Choice.
//
// Children that are put off wait in a small ring in shared memory. When that has overflowed and then runs empty, the
// walk climbs through the parents to find what was lost, so no tree is too deep. That needs right_first to be the
// same each time that a query asks about a node.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl

const RING = 8u;

var<workgroup> put_off: array<u32, RING * THREADS>;

struct Choice { left: bool, right: bool, right_first: bool }

struct Walk { link: u32, came_from: u32, me: u32, top: u32, held: u32, overflowed: bool }

fn start_walk(root: u32, me: u32) -> Walk {
  return Walk(root, NONE, me, 0u, 0u, false);
}

// Goes on from a node or triangle that is done.
fn leave(walk: ptr<function, Walk>, parent: u32) {
  if (*walk).held > 0u {
    (*walk).held--;
    (*walk).top--;
    (*walk).link = put_off[(*walk).top % RING * THREADS + (*walk).me];
  } else {
    (*walk).came_from = (*walk).link;
    (*walk).link = select(NONE, parent, (*walk).overflowed);
  }
}

// Finds the next triangle that the query chooses, and returns false if there is none.
fn next_triangle(walk: ptr<function, Walk>, query: Query, triangle: ptr<function, Triangle>) -> bool {
  while (*walk).link < LEAF {
    let node = load_node((*walk).link);
    let choice = choose(query, (*walk).link, node);
    let first = select(node.left, node.right, choice.right_first);
    let second = select(node.right, node.left, choice.right_first);
    let take_first = select(choice.left, choice.right, choice.right_first) & ((*walk).came_from == NONE);
    let take_second = select(choice.right, choice.left, choice.right_first) & ((*walk).came_from != second);
    (*walk).came_from = NONE;
    if take_first & take_second {
      put_off[(*walk).top % RING * THREADS + (*walk).me] = second;
      (*walk).top++;
      (*walk).overflowed |= (*walk).held == RING;
      (*walk).held = min((*walk).held + 1u, RING);
    }
    if take_first | take_second {
      (*walk).link = select(second, first, take_first);
    } else {
      leave(walk, node.parent);
    }
  }
  if (*walk).link == NONE { return false; }
  *triangle = load_triangle((*walk).link - LEAF);
  leave(walk, (*triangle).parent);
  return true;
}
