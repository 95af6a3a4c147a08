// Makes the nodes from the binary tree of bvh/links.wgsl. A node starts as a binary one, and splits its largest child
// until it has four. It keeps the binary node's index, and the places of those that it has absorbed stay unused.
// A thread learns whether its index is used by going down from the root, which needs no other thread's work.
#include lib/launch.wgsl
#include lib/spans.wgsl

struct Params { count: u32 }

var<storage, read> middles: array<u32>;
var<storage, read> spans: array<vec4u>;
var<storage, read_write> triangles: array<vec4u>;
var<storage, read_write> nodes: array<vec4u>;

// The workgroup's nodes that are used: each one's first triangle, end, index and parent.
var<workgroup> used: array<vec4u, THREADS>;
var<workgroup> used_count: atomic<u32>;

// Each child is a range of triangles, which may be empty, and the index of its binary node.
struct Children { first: vec4u, end: vec4u, node: vec4u }

const SLOTS = vec4(0u, 1u, 2u, 3u);

fn most(v: vec4u) -> u32 { return max(max(v.x, v.y), max(v.z, v.w)); }
fn only(v: vec4u, chosen: vec4<bool>) -> u32 { return most(select(vec4(0u), v, chosen)); }

// The right half goes to the free slot. A bundle's halves have much the same box unless the node is turned along it.
fn split_largest(c: Children, node: u32, free: u32) -> Children {
  var ranks = 4u * (c.end - c.first) + SLOTS;
#if SLENDER
  let bundles = vec4(middles[c.node.x], middles[c.node.y], middles[c.node.z], 0u) >= vec4(BUNDLE);
  if middles[node] < BUNDLE { ranks = select(ranks, SLOTS, bundles); }
#endif
  if free > 1u && most(ranks) / 4u <= LEAF_SIZE { return c; }
  let left = ranks == vec4(most(ranks));
  let right = SLOTS == vec4(free);
  let middle = vec4(middles[only(c.node, left)] % BUNDLE);
  return Children(
    select(c.first, middle, right),
    select(select(c.end, middle, left), vec4(only(c.end, left)), right),
    select(select(c.node, middle - 1u, left), middle, right));
}

fn children_of(first: u32, end: u32, node: u32) -> Children {
  let whole = Children(vec4(first, 0u, 0u, 0u), vec4(end, 0u, 0u, 0u), vec4(node, 0u, 0u, 0u));
  return split_largest(split_largest(split_largest(whole, node, 1u), node, 2u), node, 3u);
}

struct Boxes { of_child: array<Box, 4>, all: Box, surface: f32, turn: u32 }

fn boxes_of(children: Children, turn: u32) -> Boxes {
  var boxes = Boxes(array(EMPTY, EMPTY, EMPTY, EMPTY), EMPTY, 0.0, turn);
  for (var slot = 0u; slot < 4u && children.end[slot] > 0u; slot++) {
    let box = padded(box_of_range(children.first[slot], children.end[slot], turn));
    let size = box.high - box.low;
    boxes.of_child[slot] = box;
    boxes.all = joined(boxes.all, box);
    boxes.surface += dot(size, size.yzx);
  }
  return boxes;
}

fn store_node(index: u32, boxes: Boxes, links: vec4u, parent: u32) {
  const margin = 1.0 / 64.0; // of a step, for the rounding of places on the lattice
  let size = max(boxes.all.high - boxes.all.low, vec3(1e-20));
  let steps = dot((bitcast<vec3u>(size / 254.0) >> vec3(21u)) + 1u, vec3(1u << 1u, 1u << 11u, 1u << 21u));
  let step = unpack_steps(steps);
  let corner = pinned3(boxes.all.low - 4.0 * margin * step);
  var low = vec3(0u);
  var high = vec3(0u);
  #unroll
  for (var slot = 0u; slot < 4u; slot++) {
    let box = boxes.of_child[slot];
    low |= vec3u(clamp(pinned3(min(box.low, boxes.all.high) - corner) / step - margin, vec3(0.0), vec3(255.0))) << vec3(8u * slot);
    high |= vec3u(clamp(pinned3(max(box.high, corner) - corner) / step + margin + 1.0, vec3(0.0), vec3(255.0))) << vec3(8u * slot);
  }
  nodes[4u * index] = with_word(corner - BIAS * step, steps);
  nodes[4u * index + 1u] = vec4(low, boxes.turn);
  nodes[4u * index + 2u] = vec4(high, parent);
  nodes[4u * index + 3u] = links;
}

fn note_if_used(index: u32) {
  var found = vec4(0u, params.count, 0u, NONE);
  while found.z != index {
    let children = children_of(found.x, found.y, found.z);
    let holding = (children.first <= vec4(index)) & (vec4(index) < children.end);
    found = vec4(only(children.first, holding), only(children.end, holding), only(children.node, holding), found.z);
    if found.y - found.x <= LEAF_SIZE { return; }
  }
  used[atomicAdd(&used_count, 1u)] = found;
}

fn make_node(first: u32, end: u32, index: u32, parent: u32) {
  let children = children_of(first, end, index);
  let counts = children.end - children.first;
  let links = select(children.node, LEAF + (counts - 1u) * MORE + children.first, counts <= vec4(LEAF_SIZE));
  var boxes = boxes_of(children, 0u);
#if SLENDER
  let along = boxes_of(children, turn_for(first, end));
  if along.surface < 0.9 * boxes.surface { boxes = along; }
#endif
  store_node(index, boxes, select(links, vec4(NONE), counts == vec4(0u)), parent);
  #unroll
  for (var slot = 0u; slot < 4u; slot++) {
    if counts[slot] > 0u && counts[slot] <= LEAF_SIZE { triangles[3u * children.first[slot] + 2u].w = index; }
  }
}

// About a quarter of the indices are used. Gathering them keeps the threads that work side by side.
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me == 0u { atomicStore(&used_count, 0u); }
  workgroupBarrier();
  if thread_index(id) + 1u < params.count { note_if_used(thread_index(id)); }
  workgroupBarrier();
  if me < atomicLoad(&used_count) { make_node(used[me].x, used[me].y, used[me].z, used[me].w); }
}
