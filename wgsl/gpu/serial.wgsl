// Ends a pass with its serial number, provided that the pass before it ended too.

struct Params { serial: u32 }

var<storage, read_write> reached: array<u32>;

@compute @workgroup_size(1)
fn main() {
  if reached[0] + 1u == params.serial { reached[0] = params.serial; }
}
