// A thread's point of the source, where its track puts it.
#include lib/icp.wgsl

var<storage, read> tracks: array<vec4u>;
var<storage, read> queries: array<f32>;

// Its values start at `at` in queries, and its match is at twice its slot.
struct Asker { track: Track, point: vec3f, reach: f32, at: u32, slot: u32, is_active: bool }

fn query_vector(at: u32) -> vec3f { return vec3(queries[at], queries[at + 1u], queries[at + 2u]); }

fn load_asker(group: u32, me: u32) -> Asker {
  let level = params.level;
  let track = load_track(group / groups_per_track());
  let index = group % groups_per_track() * THREADS + me;
  let at = min(index, level.count - 1u) * level.width;
  let point = turned(track, query_vector(at)) + track.shift;
  let reach = min(level.most_reach, 2.0 * (level.spacing + track.scale));
  return Asker(track, point, reach, at, group * THREADS + me, (index < level.count) & (track.state == RUNNING));
}
