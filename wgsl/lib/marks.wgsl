// A word for each row, which is 1 if the row has passed the conditions so far, and else 0.
#include lib/launch.wgsl

struct Marks { count: u32, join: u32, negated: u32, unused: u32 }

const REPLACE = 0u;
const AND = 1u;

var<storage, read_write> marks: array<u32>;

fn join_mark(how: Marks, row: u32, holds: bool) {
  let mark = u32(holds) ^ how.negated;
  if (how.join == REPLACE) | ((how.join == AND) == (mark == 0u)) { marks[row] = mark; }
}
