// Writes each voxel's count of points and, with COLORS, turns the integers of grid/color_sums.wgsl into its colour.
#include lib/launch.wgsl
#include lib/color_sums.wgsl

struct Params { voxels: u32, mode: u32 }

var<storage, read> starts: array<u32>;
var<storage, read_write> counts: array<u32>;
#if COLORS
var<storage, read> sums: array<vec2u>;
var<storage, read_write> means: array<f32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let voxel = thread_index(id);
  if voxel >= params.voxels { return; }
  let count = starts[voxel + 1u] - starts[voxel];
  counts[voxel] = count;
#if COLORS
  for (var channel = 3u * voxel; channel < 3u * voxel + 3u; channel++) {
    let words = sums[channel];
    let sum = f32(words.y) * 4294967296.0 + f32(words.x);
    var color = min(sum / (f32(count) * COLOR_SCALE), 1.0);
    if params.mode == COLOR_SUM { color = sum / COLOR_SCALE; }
    if params.mode == COLOR_MIN { color = bitcast<f32>(~words.x); }
    if params.mode == COLOR_MAX { color = bitcast<f32>(words.x); }
    means[channel] = color;
  }
#endif
}
