// Makes a guide of each query of a table, with links to its nearest neighbours and to a few farther ones.
#include lib/guides.wgsl
#include lib/normals.wgsl

struct Params { count: u32, k: u32, first: u32 }

var<storage, read> asked: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read> squares: array<vec2u>;
var<storage, read> normals: array<f32>;
var<storage, read> curvatures: array<f32>;
var<storage, read_write> guides: array<vec2u>;
var<storage, read_write> links: array<u32>;
var<storage, read_write> order: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = asked[index];
  let first = index * params.k;
  var found = params.k;
  while found > 1u && rows[first + found - 1u] == NONE { found--; }
  order[params.first + index] = row;
  let normal = normal_steps(normal_at(row));
  let trust = select(1024 / (64 + i32(curvatures[row] * 1024.0)), 0, all(normal == vec3(0)));
  guides[row] = record_of(Guide(normal, trust, squares[first + found - 1u].y));
  for (var link = 0u; link < ALL_LINKS; link++) {
    let far = NEAR_LINKS - 1u + (found - NEAR_LINKS) * (link - NEAR_LINKS + 1u) / (ALL_LINKS - NEAR_LINKS);
    let rank = select(far, link, (link < NEAR_LINKS) | (found <= NEAR_LINKS));
    links[ALL_LINKS * row + link] = select(NONE, rows[first + min(rank, found - 1u)], rank < found);
  }
}
