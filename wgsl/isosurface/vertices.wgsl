// Finds where the surface crosses each edge that has a vertex, and its colour there.
#include lib/isosurface.wgsl
#include lib/pinned.wgsl

var<storage, read> starts: array<vec2u>;
var<storage, read> cuts: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> crossings: array<u32>;
#if COLORED
var<storage, read> colors: array<f32>;
var<storage, read_write> vertex_colors: array<f32>;
#endif

const STEPS = 1u << FRACTION_BITS;

// Scales by the larger of the two gaps, so that their sum neither overflows nor is too large to divide by.
fn steps_along(first: u32, second: u32) -> u32 {
  let gaps = abs(pinned2(0.125 * bitcast<vec2f>(vec2(first, second))) - 0.125 * params.level);
  let shares = pinned2(gaps / max(max(gaps.x, gaps.y), 0x1p-126f));
  let fraction = shares.x / max(shares.x + shares.y, 0x1p-126f);
  return clamp(u32(fraction * f32(STEPS) + 0.5), LEAST_FRACTION, STEPS - LEAST_FRACTION);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let group = group_index(workgroup);
  let block = block_of(group, vec3(0));
  for (var sample = thread; sample < BLOCK_SAMPLES; sample += THREADS) {
    let near = block * BLOCK_SAMPLES + sample;
    let cut = unpack_cut(cuts[near]);
    for (var left = cut.crossed; left != 0u; left &= left - 1u) {
      let axis = firstTrailingBit(left);
      let end = position_of(sample) + corner_of(1u << axis);
      let far = index_of(block_of(group, end), end);
      let steps = steps_along(values[near], values[far]);
      let vertex = starts[block].x + vertices_before(cut, axis);
      crossings[vertex] = (((sample << 2u) | axis) << FRACTION_BITS) | steps;
#if COLORED
      var ends = vec2(near, far);
      if params.colored_inside != 0u { ends = vec2(select(far, near, is_inside(values[near]))); }
      for (var channel = 0u; channel < 3u; channel++) {
        let first = colors[3u * ends.x + channel];
        vertex_colors[3u * vertex + channel] = first + f32(steps) / f32(STEPS) * (colors[3u * ends.y + channel] - first);
      }
#endif
    }
  }
}
