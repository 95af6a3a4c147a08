// Runs one long loop whose result the host knows, to expose a driver that ends loops early.

struct Params { iterations: u32 }

var<storage, read_write> state: array<u32>;

@compute @workgroup_size(1)
fn main() {
  var x = 1u;
  for (var i = 0u; i < params.iterations; i++) {
    x = (x * 1664525u + i) ^ (x >> 15u);
  }
  state[0] = x;
}
