// Gives the class of noise to each point that is not withheld, and whose score is beyond its item's limit.
#include lib/launch.wgsl
#include lib/raster_selector.wgsl
#include lib/store_class.wgsl

// The bits are the class in the stored type, which has so many bytes.
struct Params { selector: Selector, noise_bits: U64, count: u32, bytes: u32, items: u32, min_points: u32 }

var<storage, read_write> result: array<atomic<u32>>;

#if COUNTS
var<storage, read> scores: array<u32>;

fn is_noise(row: u32) -> bool { return scores[row] <= params.min_points; }
#else
#include lib/splits.wgsl

// Float64 distances, which rank as their bits do.
var<storage, read> scores: array<vec2u>;
var<storage, read> limits: array<vec2u>;
var<storage, read> splits: array<u32>;

fn is_noise(row: u32) -> bool { return u64_less(limits[part_holding(row, params.items)], scores[row]); }
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row < params.count && is_selected(row) && is_noise(row) { store_class(row, params.noise_bits, params.bytes); }
}
