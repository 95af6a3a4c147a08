// Writes each cube's triangles, as the numbers of the vertices on its edges.
#include lib/workgroup.wgsl
#include lib/isosurface.wgsl

const SHARED_WORDS = THREADS;

var<storage, read> starts: array<vec2u>;
var<storage, read> cuts: array<u32>;
var<storage, read> cases: array<u32>;
var<storage, read_write> triangles: array<u32>;

// An edge is its lower corner, and then its axis in two bits.
fn vertex_on(group: u32, cube: vec3i, edge: u32) -> u32 {
  let at = cube + corner_of(edge >> 2u);
  let block = block_of(group, at);
  return starts[block].x + vertices_before(unpack_cut(cuts[index_of(block, at)]), edge & 3u);
}

fn write_cube(group: u32, cube: vec3i, row: u32, first: u32) {
  for (var i = 0u; i < cases[row]; i++) {
    let edges = cases[row + 1u + i];
    for (var corner = 0u; corner < 3u; corner++) {
      triangles[3u * (first + i) + corner] = vertex_on(group, cube, extractBits(edges, corner * EDGE_BITS, EDGE_BITS));
    }
  }
}

fn kernel_main(invocation: Invocation) {
  let me = this_thread(invocation);
  let group = group_index(invocation.workgroup);
  let at = position_of(2u * me.index);
  let block = block_of(group, at);
  let index = index_of(block, at);
  let rows = CASE_WORDS * vec2(unpack_cut(cuts[index]).inside, unpack_cut(cuts[index + 1u]).inside);
  let first = starts[block].y + workgroup_sum(me, cases[rows.x] + cases[rows.y]).before;
  write_cube(group, at, rows.x, first);
  write_cube(group, at + vec3(1, 0, 0), rows.y, first + cases[rows.x]);
}
