// A walk through the nodes that may hold points within some limit of a query. It starts at a leaf near the query and
// climbs, so a limit that shrinks on the way does so early. Params has a field `tree`.
#include lib/neighbor_points.wgsl

var<storage, read> sorted: array<vec4u>;
var<storage, read> nodes: array<vec4u>;
var<storage, read> boxes: array<vec4u>;

// Only so many rows from first_row on can be neighbours: those of the query's item.
// Slack bounds twice what rounding to rough places adds to a distance, or takes from it.
struct Query { exact: Exact, rough: vec3f, slack: f32, first_row: u32, rows: u32, row: u32, leaf: u32 }

// A point is within the limit if its exact square and its row rank no later than these. A rough square below `inner`
// surely is, and one above `outer` is not.
struct Limit { square: F64, row: u32, inner: f32, outer: f32 }

// Bit i of the trail says that the sibling of the node's i-th ancestor is still to come. The node is 0 at the end.
struct Walk { node: u32, trail: u32 }

var<private> query: Query;
var<private> limit: Limit;
var<private> walk: Walk;

const UNLIMITED = 0x1p127f;
const OTHER_ITEM = 0x1.8p127f;
// From here on, clamping may have changed a rough square.
const CLAMPED = 0x1p116f;

fn set_query(place: Exact, rows: vec2u, row: u32, leaf: u32) {
  let rough = rough_place(place, params.tree);
  let size = dot(abs(rough), vec3(1.0));
  query = Query(place, rough, select(size * 0x1.1p-22f + 0x1p-60f, 4.0 * FARTHEST, size >= 0x1p58f), rows.x, rows.y, row, leaf);
}

// Takes the three words of a record that neighbors/queries.wgsl wrote.
fn load_query(first: vec4u, second: vec4u, third: vec4u) {
  set_query(Exact(first.xy, first.zw, second.xy), second.zw, third.x, third.y);
}

fn outer_square(square: f32) -> f32 {
  let distance = sqrt(min(square, CLAMPED)) * (1.0 + 0x1p-19f) + query.slack;
  return select(distance * distance, UNLIMITED, square >= CLAMPED);
}

fn set_limit(square: F64, row: u32) {
  let rough = f64_to_f32(square);
  let inner = max(sqrt(min(rough, CLAMPED)) * (1.0 - 0x1p-19f) - query.slack, 0.0);
  limit = Limit(square, row, inner * inner, outer_square(rough));
}

fn ranks_before(square: F64, row: u32, other_square: F64, other_row: u32) -> bool {
  return u64_less(square, other_square) | (all(square == other_square) & (row < other_row));
}

fn is_within_limit(square: F64, row: u32) -> bool {
  return !ranks_before(limit.square, limit.row, square, row);
}

fn is_of_item(row: u32) -> bool { return row - query.first_row < query.rows; }

fn rough_square(point: vec4u) -> f32 {
  let offset = bitcast<vec3f>(point.xyz) - query.rough;
  return select(OTHER_ITEM, dot(offset, offset), is_of_item(point.w));
}

// Takes an entry of `sorted`.
fn is_point_within_limit(point: vec4u) -> bool {
  let square = rough_square(point);
  if (square < limit.inner) | (square > limit.outer) { return square < limit.inner; }
  return is_within_limit(exact_square(query.exact, exact_point(point.w)), point.w);
}

fn rough_gap(node: u32) -> f32 {
  let low = nodes[2u * node];
  let high = nodes[2u * node + 1u];
  let gap = max(max(bitcast<vec3f>(low.xyz) - query.rough, query.rough - bitcast<vec3f>(high.xyz)), vec3(0.0));
  return select(OTHER_ITEM, dot(gap, gap), (low.w < query.first_row + query.rows) & (high.w >= query.first_row));
}

fn exact_clamp(a: F64, interval: vec4u) -> F64 { return exact_min(exact_max(a, interval.xy), interval.zw); }

// Rounding is monotonic, so no point of a box ranks before its nearest place with its least row. That ends the search
// among a million copies of one point.
fn may_reach_limit(node: u32) -> bool {
  let nearest = Exact(
    exact_clamp(query.exact.x, boxes[3u * node]),
    exact_clamp(query.exact.y, boxes[3u * node + 1u]),
    exact_clamp(query.exact.z, boxes[3u * node + 2u]));
  return is_within_limit(exact_square(query.exact, nearest), nodes[2u * node].w);
}

fn farther_end(a: F64, interval: vec4u) -> F64 {
  return select(interval.xy, interval.zw, u64_less(ieee_abs(f64_sub(a, interval.xy)), ieee_abs(f64_sub(a, interval.zw))));
}

// Reports whether all of a node's entries are points within the limit.
fn is_node_within_limit(node: u32) -> bool {
  let low = nodes[2u * node];
  let high = nodes[2u * node + 1u];
  let reach = max(query.rough - bitcast<vec3f>(low.xyz), bitcast<vec3f>(high.xyz) - query.rough);
  let square = select(OTHER_ITEM, dot(reach, reach), is_of_item(low.w) & is_of_item(high.w));
  if (square < limit.inner) | (square > limit.outer) { return square < limit.inner; }
  let farthest = Exact(
    farther_end(query.exact.x, boxes[3u * node]),
    farther_end(query.exact.y, boxes[3u * node + 1u]),
    farther_end(query.exact.z, boxes[3u * node + 2u]));
  return is_within_limit(exact_square(query.exact, farthest), high.w);
}

// Returns where a node's points start in `sorted`, and where they end.
fn node_span(node: u32) -> vec2u {
  let height = countLeadingZeros(node) - countLeadingZeros(params.tree.leaves);
  return ((vec2(node, node + 1u) << vec2(height)) - params.tree.leaves) * params.tree.leaf_size;
}

fn start_walk() {
  walk = Walk(params.tree.leaves + query.leaf, params.tree.leaves - 1u);
}

fn leave_node() {
  let up = countTrailingZeros(walk.trail | 0x80000000u);
  walk = Walk(select((walk.node >> up) ^ 1u, 0u, walk.trail == 0u), (walk.trail >> up) & ~1u);
}

// What a walk looks for.
const ROUGH_LEAVES = 0u; // leaves that reach within limit.outer
const LEAVES = 1u;       // leaves that may reach within the limit
const WHOLE_NODES = 2u;  // the same, but a node that is all within the limit comes as one

// Returns 0 when there is none left. With the flag PRUNED, the kernel's own is_node_needed may rule out any node.
fn next_node(sought: u32) -> u32 {
  var gap = rough_gap(walk.node);
  while walk.node != 0u {
    let node = walk.node;
    var is_wanted = gap <= limit.outer;
#if PRUNED
    if is_wanted { is_wanted = is_node_needed(node); }
#endif
    if is_wanted & (sought != ROUGH_LEAVES) & (gap >= limit.inner) { is_wanted = may_reach_limit(node); }
    if !is_wanted {
      leave_node();
      gap = rough_gap(walk.node);
      continue;
    }
    var is_found = node >= params.tree.leaves;
    if !is_found & (sought == WHOLE_NODES) { is_found = is_node_within_limit(node); }
    if is_found {
      leave_node();
      return node;
    }
    let left = rough_gap(2u * node);
    let right = rough_gap(2u * node + 1u);
    walk = Walk(2u * node + u32(right < left), 2u * walk.trail + u32(max(left, right) <= limit.outer));
    gap = min(left, right);
  }
  return 0u;
}
