// Finds each query's nearest place on a mesh.
#include lib/icp_queries.wgsl
#include lib/nearest.wgsl

// A point times the scale, plus the shift, is in the tree's coordinates.
struct Params { level: Level, shift: vec3f, scale: f32, root: u32 }

var<storage, read_write> matches: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) me: u32) {
  let asker = load_asker(group_index(group), me);
  if !asker.is_active { return; }
  let reach = asker.reach * params.scale;
  var query = Query(pinned3(asker.point * params.scale + params.shift), reach * reach);
  var best = UNMATCHED;
  var uv = vec2(0.0);
  var walk = start_walk(params.root, me);
  while walk.link != NONE {
    for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
      let candidate = nearest_on(load_triangle(leaf.first), query.point);
      if candidate.squared < query.least_squared {
        query.least_squared = candidate.squared;
        best = leaf.first;
        uv = candidate.uv;
      }
    }
  }
  let triangle = load_triangle(select(best, 0u, best == UNMATCHED));
  let offset = query.point - triangle.a - uv.x * (triangle.b - triangle.a) - uv.y * (triangle.c - triangle.a);
  matches[2u * asker.slot] = with_word(asker.point - offset / params.scale, best);
  matches[2u * asker.slot + 1u] = with_word(unit_normal(triangle), 0u);
}
