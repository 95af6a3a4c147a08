// Walks a ray through the 64-tree in the kernel's array `nodes`, in units of cells.
//
// The walk keeps an integer cell. It descends to the largest empty block around that cell, leaves the block through
// its nearest face, and climbs to the lowest node that holds both the old and the new cell. Axes are mirrored so
// that the cell never decreases: rounding can then neither stall the walk nor make it skip a face. Only one axis
// crosses at a time, so a ray cannot slip between voxels that share an edge.
//
// The walk returns the first voxel. With EVERY it calls the kernel's pass_voxel for each that it passes through.
// With PARTIAL a voxel is not full: the walk returns the first for which the kernel's is_stopped_in holds, and does not
// enter a node if the ray stays above the kernel's top_of it.
#include lib/far.wgsl
#include lib/launch.wgsl
#include lib/pinned.wgsl
#include lib/tree.wgsl

const MAX_LEVELS = 10u;

// For each level, the node that each thread is in. An array of a thread's own would be slower.
var<workgroup> ancestors: array<u32, MAX_LEVELS * THREADS>;

// Me is the walking thread's index in its workgroup.
struct Tree { cells: vec3i, levels: u32, root: u32, me: u32 }

fn ancestor_place(tree: Tree, shift: u32) -> u32 { return shift * (THREADS / 2u) + tree.me; }

// The origin is cell + offset, which keeps its precision anywhere in a large grid.
// The direction's largest component is ±1.
struct CellRay { cell: vec3i, offset: vec3f, direction: vec3f }

struct CellHit { found: bool, t: f32, slot: u32, axis: u32 }

fn smallest_axis(v: vec3f) -> u32 {
  return select(select(2u, 1u, v.y <= v.z), 0u, (v.x <= v.y) & (v.x <= v.z));
}

// The cell that holds the ray's point at t, pushed into [low, high].
fn cell_at(ray: CellRay, t: f32, low: vec3i, high: vec3i) -> vec3i {
  return clamp(ray.cell + vec3i(floor(ray.offset + t * ray.direction)), low, high);
}

fn plane_distances(ray: CellRay, planes: vec3i) -> vec3f {
  return vec3f(planes - ray.cell) - ray.offset;
}

// Moves a distant origin along its ray until it is nearly at the tree, and returns how far that was. From afar, the
// t of neighbouring faces would round to the same float32.
fn approach(tree: Tree, ray: ptr<function, CellRay>) -> f32 {
  let direction = (*ray).direction;
  let ahead = sign(direction) * plane_distances(*ray, select(vec3(0), tree.cells, direction < vec3(0.0)));
  let skipped = floor(0.999998 * max(max(ahead.x, ahead.y), ahead.z));
  if skipped < 1024.0 { return 0.0; }
  let moved = (*ray).offset + skipped * direction;
  let whole = clamp(floor(moved), vec3(-1e9), vec3(1e9));
  *ray = CellRay((*ray).cell + vec3i(whole), pinned3(moved - whole), direction);
  return skipped;
}

fn walk_tree(tree: Tree, original: CellRay, t_near: f32, t_far: f32) -> CellHit {
  let miss = CellHit(false, 0.0, 0u, 0u);
  let side = 1 << (2u * tree.levels);
  let moving = abs(original.direction) > vec3(1e-18);
  let mirrored = original.direction < vec3(-1e-18);
  let mirror_bits = child_bit(select(vec3(0u), vec3(3u), mirrored), 0u);
  let ray = CellRay(
    select(original.cell, side - original.cell, mirrored),
    select(original.offset, -original.offset, mirrored),
    select(vec3(0.0), abs(original.direction), moving));
  let inverse = select(vec3(FAR), 1.0 / max(ray.direction, vec3(1e-18)), moving);

  // Clip to the box of the occupied cells.
  let box_low = select(vec3(0), side - tree.cells, mirrored);
  let box_end = box_low + tree.cells;
  let to_low = plane_distances(ray, box_low);
  let to_end = plane_distances(ray, box_end);
  if any(!moving & ((to_low > vec3(0.0)) | (to_end <= vec3(0.0)))) { return miss; }
  let entries = select(vec3(-FAR), to_low * inverse, moving);
  let exits = select(vec3(FAR), to_end * inverse, moving);
  var t = max(max(entries.x, entries.y), max(entries.z, t_near));
  if t >= min(min(exits.x, exits.y), exits.z) || t > t_far { return miss; }

  var cell = cell_at(ray, t, box_low, box_end - 1);
  var axis = smallest_axis(select(vec3(FAR), -plane_distances(ray, cell) * inverse, moving));
  var shift = 2u * (tree.levels - 1u);
  ancestors[ancestor_place(tree, shift)] = tree.root;
  var node = nodes[tree.root];
  loop {
    var bit = child_bit(vec3u(cell), shift) ^ mirror_bits;
#if !PARTIAL
    // Going down and then across in one round keeps more threads in step.
    if has_child(node, bit) & (shift > 0u) {
      let child = child_index(node, bit);
      shift -= 2u;
      ancestors[ancestor_place(tree, shift)] = child;
      node = nodes[child];
      bit = child_bit(vec3u(cell), shift) ^ mirror_bits;
    }
#endif
    let half = select(node.x, node.y, bit >= 32u);
#if EVERY
    var voxel = miss;
#endif
    if has_child(node, bit) {
      let child = child_index(node, bit);
      var enters = shift > 0u;
#if PARTIAL
      if enters {
        let ends = select(vec3(FAR), plane_distances(ray, (cell | vec3((1 << shift) - 1)) + 1) * inverse, moving);
        let lowest_at = select(t, min(min(ends.x, ends.y), min(ends.z, t_far)), mirrored.z);
        enters = original.offset.z + lowest_at * original.direction.z <= top_of(child) - f32(original.cell.z);
      } else if is_stopped_in(child, select(cell, side - 1 - cell, mirrored)) {
        return CellHit(true, t, child, axis);
      }
#endif
      if enters {
        shift -= 2u;
        ancestors[ancestor_place(tree, shift)] = child;
        node = nodes[child];
        continue;
      }
#if EVERY
      voxel = CellHit(true, t, child, axis);
#else
#if !PARTIAL
      return CellHit(true, t, child, axis);
#endif
#endif
    }

    // If the 2x2x2 children around this one are all empty, cross them at once.
    let block_shift = shift + u32(((half >> (bit & 10u)) & 0x330033u) == 0u);
    let last = cell | vec3((1 << block_shift) - 1);
    let faces = select(vec3(FAR), plane_distances(ray, last + 1) * inverse, moving);
    axis = smallest_axis(faces);
    t = max(t, min(min(faces.x, faces.y), faces.z));
#if EVERY
    if voxel.found && t > voxel.t { pass_voxel(voxel); }
#endif
    let crossing = vec3(0u, 1u, 2u) == vec3(axis);
    let next = select(cell_at(ray, t, cell, last), last + 1, crossing);
    if t > t_far || any(next >= box_end) { break; }

    let changed = vec3u(next ^ cell);
    let common_shift = firstLeadingBit(changed.x | changed.y | changed.z) & ~1u;
    cell = next;
    if common_shift > shift {
      shift = common_shift;
      node = nodes[ancestors[ancestor_place(tree, shift)]];
    }
  }
  return miss;
}
