// Applies an affine transform to rows of three floats. internal/spatial/transform is the twin, and gives the same bits.
#include lib/ieee.wgsl
#include lib/launch.wgsl

// A row of the matrix is two elements of two numbers each. A float has one word or two.
struct Params { matrix: array<vec4u, 6>, count: u32, source_words: u32, moved_words: u32 }

var<storage, read> source: array<u32>;
var<storage, read_write> moved: array<u32>;

alias Vector = array<F64, 3>;

fn load(index: u32) -> F64 {
  let at = index * params.source_words;
  let words = vec2(source[at], source[at + params.source_words - 1u]);
  return select(ieee_from_f32(words.x), words, params.source_words == 2u);
}

fn dot_product(a: Vector, b: Vector) -> F64 {
  return ieee_add(ieee_add(ieee_mul(a[0], b[0]), ieee_mul(a[1], b[1])), ieee_mul(a[2], b[2]));
}

// A vector that has no finite value in its stored type becomes NaN on every axis.
fn store(row: u32, vector: Vector) {
  var v = vector;
  if params.moved_words == 2u {
    let is_finite = ieee_is_finite(v[0]) & ieee_is_finite(v[1]) & ieee_is_finite(v[2]);
    for (var axis = 0u; axis < 3u; axis++) {
      let words = select(F64_NAN, v[axis], is_finite);
      moved[6u * row + 2u * axis] = words.x;
      moved[6u * row + 2u * axis + 1u] = words.y;
    }
    return;
  }
  let singles = vec3(ieee_to_f32(v[0]), ieee_to_f32(v[1]), ieee_to_f32(v[2]));
  let words = select(vec3(0x7fc00000u), singles, all((singles & vec3(~SIGN)) < vec3(0x7f800000u)));
  moved[3u * row] = words.x;
  moved[3u * row + 1u] = words.y;
  moved[3u * row + 2u] = words.z;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let old = Vector(load(3u * row), load(3u * row + 1u), load(3u * row + 2u));
  var v: Vector;
  for (var axis = 0u; axis < 3u; axis++) {
    let first = params.matrix[2u * axis];
    let second = params.matrix[2u * axis + 1u];
    v[axis] = ieee_add(dot_product(Vector(first.xy, first.zw, second.xy), old), second.zw);
  }
#if KEEP_LENGTH
  let ratio = ieee_div(dot_product(old, old), dot_product(v, v));
  if ieee_is_finite(ratio) {
    let factor = ieee_sqrt(ratio);
    v = Vector(ieee_mul(v[0], factor), ieee_mul(v[1], factor), ieee_mul(v[2], factor));
  }
#endif
  store(row, v);
}
