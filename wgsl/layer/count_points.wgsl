// Counts the points whose coordinates are all finite, and finds whether any point has a colour other than black.
#include lib/launch.wgsl
#include lib/real.wgsl

struct Params { count: u32, has_colors: u32 }

var<storage, read> points: array<Real>;
// The bits of float32 channels.
var<storage, read> colors: array<u32>;
// The number of finite points, and then 1 if there is a colour.
var<storage, read_write> totals: array<atomic<u32>>;

const ITEMS = 32u;
const INFINITY = 0x7f800000u;

var<workgroup> tile_totals: array<atomic<u32>, 2>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < 2u { atomicStore(&tile_totals[me], 0u); }
  let first = group_index(workgroup) * ITEMS * THREADS;
  let end = min(first + ITEMS * THREADS, params.count);
  var finite = 0u;
  var colored = false;
  for (var i = first + me; i < end; i += THREADS) {
    finite += u32(is_finite(points[3u * i]) & is_finite(points[3u * i + 1u]) & is_finite(points[3u * i + 2u]));
    if params.has_colors != 0u {
      let bits = vec3(colors[3u * i], colors[3u * i + 1u], colors[3u * i + 2u]);
      // Zero wraps round, so this holds only for numbers above zero.
      colored |= any(bits - 1u < vec3(INFINITY));
    }
  }
  workgroupBarrier();
  atomicAdd(&tile_totals[0], finite);
  atomicOr(&tile_totals[1], u32(colored));
  workgroupBarrier();
  if me == 0u {
    atomicAdd(&totals[0], atomicLoad(&tile_totals[0]));
    atomicOr(&totals[1], atomicLoad(&tile_totals[1]));
  }
}
