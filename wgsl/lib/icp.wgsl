// What the kernels of an iteration share. Each workgroup has some queries of one track. Params has a field `level`,
// and the kernel declares `tracks`. internal/spatial/icp/track.go explains both.
#include lib/launch.wgsl

struct Level {
  width: u32, count: u32, target_first: u32, target_rows: u32,
  spacing: f32, most_reach: f32, least_scale: f32, tolerance: f32,
  hold: array<vec4f, 6>,
}

struct Track { turn: vec4f, shift: vec3f, scale: f32, term: u32, state: u32, steps: u32 }

const PLANE_TERM = 0u;
const POINT_TERM = 1u;
const GICP_TERM = 2u;
const SHAPE_TERM = 3u;
const MOTION_TERM = 4u;
const INLIER_TERM = 5u;

const RUNNING = 0u;
const SETTLED = 1u;
const LOST = 2u;

// In vec4u. A track's last step and then its sums follow what Track has.
const SUMS_SIZE = 8u;
const LAST_STEP = 3u;
const SUMS = 5u;
const TRACK_SIZE = SUMS + SUMS_SIZE;

// A match is two vec4u: the target's point and its row, which is UNMATCHED if there is none, and then its normal.
const UNMATCHED = 0xffffffffu;

fn load_track(index: u32) -> Track {
  let place = bitcast<vec4f>(tracks[TRACK_SIZE * index + 1u]);
  let course = tracks[TRACK_SIZE * index + 2u];
  return Track(bitcast<vec4f>(tracks[TRACK_SIZE * index]), place.xyz, place.w, course.x, course.y, course.z);
}

fn turned(track: Track, v: vec3f) -> vec3f {
  return v + 2.0 * cross(track.turn.xyz, cross(track.turn.xyz, v) + track.turn.w * v);
}

fn groups_per_track() -> u32 { return (params.level.count + THREADS - 1u) / THREADS; }
