// Writes each coordinate of each cell's centre. Sums are done in software, so that none is fused with a product.
#include lib/launch.wgsl
#include lib/single.wgsl

struct Params { origin: array<vec4u, 3>, size: vec2u, half: vec2u, count: u32, words: u32, single: u32 }

var<storage, read> cells: array<i32>;
var<storage, read_write> centers: array<u32>;

fn rounded(a: F64) -> F64 { return select(a, round_to_single(a), params.single != 0u); }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let cell = cells[index];
  let whole = rounded(f64_pack(Parts(select(0u, SIGN, cell < 0), 0, U64(u32(abs(cell)), 0u))));
  let offset = rounded(software_sub(rounded(f64_mul(whole, params.size)), params.half ^ F64(0u, SIGN)));
  let center = software_sub(offset, params.origin[index % 3u].xy ^ F64(0u, SIGN));
  if params.words == 2u {
    centers[2u * index] = center.x;
    centers[2u * index + 1u] = center.y;
  } else {
    centers[index] = bitcast<u32>(f64_to_f32(round_to_single(center)));
  }
}
