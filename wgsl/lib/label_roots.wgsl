// Follows the kernel's array `parents`, of labels, to a node that is its own.
fn root_of(start: u32) -> u32 {
  var label = 2u * start;
  loop {
    let parent = parents[label / 2u];
    if parent / 2u == label / 2u { break; }
    label = parent ^ (label & 1u);
  }
  return label;
}
