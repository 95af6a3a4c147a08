// Finds each sample's cut, and counts each block's vertices and triangles.
#include lib/workgroup.wgsl
#include lib/isosurface.wgsl

// The block and the layer around it.
const SIDE = 10u;
const STATES = SIDE * SIDE * SIDE;
const SHARED_WORDS = STATES + THREADS;

var<storage, read> values: array<u32>;
#if WEIGHTED
var<storage, read> weights: array<u32>;
#endif
var<storage, read> cases: array<u32>;
var<storage, read_write> cuts: array<u32>;
var<storage, read_write> tallies: array<u32>;

// Bit 0 says that a sample is known, and bit 1 that it is inside.
fn load_state(group: u32, at: vec3i) -> u32 {
  let block = block_of(group, at);
  if block == ABSENT { return 0u; }
  let index = index_of(block, at);
  let value = values[index];
  var known = (value & 0x7f800000u) != 0x7f800000u;
#if WEIGHTED
  let weight = weights[index];
  known = known && weight >= bitcast<u32>(params.min_weight) && weight <= 0x7f800000u;
#endif
  return u32(known) | (u32(is_inside(value)) << 1u);
}

fn state_of(at: vec3i) -> u32 {
  let place = vec3u(at + 1);
  return get_shared(place.x + SIDE * (place.y + SIDE * place.z));
}

// Known has a bit for each of the 27 samples around one, x fastest. The cube has that one as its given corner.
fn is_whole(known: u32, corner: u32) -> bool {
  const LOWEST_CUBE = 0x361bu;
  let shift = vec3u(1 - corner_of(corner));
  let cube = LOWEST_CUBE << (shift.x + 3u * shift.y + 9u * shift.z);
  return (known & cube) == cube;
}

fn classify(at: vec3i) -> Cut {
  var inside = 0u;
  for (var corner = 0u; corner < 8u; corner++) {
    inside |= (state_of(at + corner_of(corner)) >> 1u) << corner;
  }
  if inside == 0u || inside == 255u { return Cut(); }
  var known = 0u;
  for (var other = 0u; other < 27u; other++) {
    known |= (state_of(at + vec3i(vec3(other % 3u, other / 3u % 3u, other / 9u)) - 1) & 1u) << other;
  }
  // An edge has a vertex if its ends differ, and one of the four cubes around it is whole.
  var in_whole_cube = 0u;
  for (var corner = 0u; corner < 7u; corner++) {
    in_whole_cube |= select(0u, ~corner, is_whole(known, corner));
  }
  let far_ends = ((inside >> 1u) & 3u) | ((inside >> 2u) & 4u);
  let differing = far_ends ^ (7u * (inside & 1u));
  return Cut(select(0u, inside, is_whole(known, 0u)), differing & in_whole_cube, 0u);
}

fn tally_of(cut: Cut) -> u32 { return countOneBits(cut.crossed) | (cases[CASE_WORDS * cut.inside] << 16u); }

fn kernel_main(invocation: Invocation) {
  let me = this_thread(invocation);
  let group = group_index(invocation.workgroup);
  for (var i = me.index; i < STATES; i += THREADS) {
    set_shared(i, load_state(group, vec3i(vec3(i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE))) - 1));
  }
  workgroupBarrier();
  let at = position_of(2u * me.index);
  var first = classify(at);
  var second = classify(at + vec3(1, 0, 0));
  let sum = workgroup_sum(me, tally_of(first) + tally_of(second));
  first.before = sum.before & 0xffffu;
  second.before = vertices_before(first, 3u);
  let index = index_of(block_of(group, at), at);
  cuts[index] = pack_cut(first);
  cuts[index + 1u] = pack_cut(second);
  if me.index == 0u { tallies[group] = sum.total; }
}
