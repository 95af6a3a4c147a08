// Searches the kernel's array `splits`, which holds where each of several parts starts.

// Returns the part that holds position: the last one that starts at or before it.
fn part_holding(position: u32, parts: u32) -> u32 {
  var low = 0u;
  var high = parts;
  while high - low > 1u {
    let middle = low + (high - low) / 2u;
    if splits[middle] <= position { low = middle; } else { high = middle; }
  }
  return low;
}
