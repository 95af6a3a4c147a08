// The 64-tree of a grid. A node covers 4x4x4 children, and is a vec4u: the mask of those that are occupied (two
// words), the index of the first of them, and a spare word. Siblings are adjacent, in order of their bits. A leaf's
// children are voxels, and its index points into `rows`.

// The bit of the child that holds a cell, in a node whose children are 2^shift cells wide.
fn child_bit(cell: vec3u, shift: u32) -> u32 {
  let child = (cell >> vec3(shift)) & vec3(3u);
  return child.x | (child.y << 2u) | (child.z << 4u);
}

fn has_child(node: vec4u, bit: u32) -> bool {
  return ((select(node.x, node.y, bit >= 32u) >> (bit & 31u)) & 1u) != 0u;
}

fn child_index(node: vec4u, bit: u32) -> u32 {
  let half = select(node.x, node.y, bit >= 32u);
  return node.z + countOneBits(half & ((1u << (bit & 31u)) - 1u)) + select(0u, countOneBits(node.x), bit >= 32u);
}
