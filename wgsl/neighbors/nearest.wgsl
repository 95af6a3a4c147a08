// Fills each query's k places in a table with its nearest points, and then with NONE at an infinite distance.
#include lib/neighbor_nearest.wgsl

// A query's places follow its row if by_row is set, and else its record.
struct Params { tree: Tree, most_square: F64, count: u32, k: u32, by_row: u32 }

var<storage, read> queries: array<vec4u>;
var<storage, read_write> rows: array<u32>;
var<storage, read_write> squares: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  load_query(queries[3u * index], queries[3u * index + 1u], queries[3u * index + 2u]);
  let found = find_nearest(params.k, params.most_square);
  let first = select(index, query.row, params.by_row != 0u) * params.k;
  for (var i = 0u; i < params.k; i++) {
    let entry = select(vec3(F64_INFINITY, NONE), nearest[i], i < found);
    rows[first + i] = entry.z;
    squares[first + i] = entry.xy;
  }
}
