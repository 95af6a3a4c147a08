// Turns each normal to the side that its point's nearest guides agree on, or else up.
#include lib/guides.wgsl
#include lib/neighbor_points.wgsl
#include lib/turn_normal.wgsl

// A point's k guides follow its row if by_row is set, and else its place in `asked`.
struct Params { count: u32, k: u32, by_row: u32, y_is_up: u32 }

var<storage, read> guides: array<vec2u>;
var<storage, read> asked: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read_write> normals: array<f32>;

#if DOUBLE
var<storage, read> followers: array<vec2u>;

fn coordinate(at: u32) -> F64 { return followers[at]; }
#else
var<storage, read> followers: array<u32>;

fn coordinate(at: u32) -> F64 { return ieee_from_f32(followers[at]); }
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = asked[index];
  let first = select(index, row, params.by_row != 0u) * params.k;
  let place = Exact(coordinate(3u * row), coordinate(3u * row + 1u), coordinate(3u * row + 2u));
  let normal = normal_at(row);
  var sum = 0;
  for (var i = 0u; i < min(params.k, NEAR_LINKS); i++) {
    let other = rows[first + i];
    if other == NONE { break; }
    sum += agreement(guide_of(guides[other]), exact_point(other), normal_steps(normal), place);
  }
  if sum < 0 || (sum == 0 && select(normal.z, normal.y, params.y_is_up != 0u) < 0.0) { turn_normal(row); }
}
