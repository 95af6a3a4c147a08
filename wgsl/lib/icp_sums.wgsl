// Adds up a workgroup's sums, always in the same order.
#include lib/icp.wgsl

const LANES = 64u;
const TURNS = 4u; // of so many lanes each
const LANE_SUMS = SUMS_SIZE * LANES;
const EIGHTHS = SUMS_SIZE * 8u;

var<private> sums: array<vec4f, SUMS_SIZE>;
var<workgroup> lanes: array<vec4f, LANE_SUMS>;
var<workgroup> eighths: array<vec4f, EIGHTHS>;

// Every thread calls it, and may then call total.
fn add_up(me: u32) {
  #unroll
  for (var turn = 0u; turn < TURNS; turn++) {
    if me / LANES == turn {
      #unroll
      for (var i = 0u; i < SUMS_SIZE; i++) {
        let at = i * LANES + me % LANES;
        lanes[at] = sums[i] + select(lanes[at], vec4(0.0), turn == 0u);
      }
    }
    workgroupBarrier();
  }
  if me < EIGHTHS {
    var sum = vec4(0.0);
    for (var i = 0u; i < LANES / 8u; i++) { sum += lanes[me * (LANES / 8u) + i]; }
    eighths[me] = sum;
  }
  workgroupBarrier();
}

fn total(part: u32) -> vec4f {
  var sum = vec4(0.0);
  for (var i = 0u; i < 8u; i++) { sum += eighths[8u * part + i]; }
  return sum;
}
