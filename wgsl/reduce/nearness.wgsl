// Scores each kept point with its squared distance from its voxel's centre, negated. Sums are done in software, so
// that none is fused with a product.
#include lib/launch.wgsl
#include lib/real.wgsl

struct Params { points: u32 }

var<storage, read> voxels: array<i32>;
var<storage, read> points: array<Real>;
var<storage, read> centers: array<Real>;
var<storage, read_write> scores: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.points { return; }
  let voxel = voxels[row];
  if voxel < 0 { return; }
  var score = F64(0u);
  for (var axis = 0u; axis < 3u; axis++) {
    let offset = f64_sub(widen(points[3u * row + axis]), widen(centers[3u * u32(voxel) + axis]));
    score = software_sub(score, f64_mul(offset, offset));
  }
  scores[row] = score;
}
