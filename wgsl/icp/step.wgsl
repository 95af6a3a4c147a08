// Each workgroup adds up one track's sums. It then takes the step of internal/spatial/icp/step.go, unless told not to.
#include lib/icp_sums.wgsl

struct Params { level: Level, takes_step: u32 }

var<storage, read> partial: array<vec4f>;
var<storage, read_write> tracks: array<vec4u>;

const RADIUS = 0.3;
const DAMPING = 1e-5;
const RESIDUALS_IN_SCALE = 5.0;
const FASTEST_FALL = 0.6;
const LEAST_WEIGHT = 1e-3;
const MOST_ANGLE = 0.15;
const MOMENTUM = 0.7;
const SAME_WAY = 0.7;
const SLOWING = 0.2;

const GRADIENT = 21u;
const WEIGHT = 27u;
const RESIDUALS = 28u;

var<workgroup> totals: array<vec4f, SUMS_SIZE>;

fn summed(at: u32) -> f32 { return totals[at / 4u][at % 4u]; }

fn place(row: u32, column: u32) -> u32 { return row * (row + 1u) / 2u + column; }

// Solves by Cholesky's factor. The negated gradient is the matrix's seventh row, which divides it by that on the way.
fn solve() -> array<f32, 6> {
  var lower: array<f32, 27>;
  for (var row = 0u; row < 7u; row++) {
    for (var column = 0u; column <= min(row, 5u); column++) {
      let at = place(row, column);
      var entry = summed(at) / summed(WEIGHT);
      entry = select(entry + params.level.hold[min(at, 23u) / 4u][at % 4u], -entry, at >= GRADIENT);
      entry += select(0.0, select(DAMPING, DAMPING * RADIUS * RADIUS, row < 3u), column == row);
      var rest = entry;
      for (var i = 0u; i < column; i++) { rest -= lower[place(row, i)] * lower[place(column, i)]; }
      if column < row {
        lower[at] = rest / lower[place(column, column)];
      } else {
        lower[at] = sqrt(max(rest, max(1e-6 * entry, 1e-20)));
      }
    }
  }
  var step: array<f32, 6>;
  for (var done = 0u; done < 6u; done++) {
    let row = 5u - done;
    var rest = lower[GRADIENT + row];
    for (var i = row + 1u; i < 6u; i++) { rest -= lower[place(i, row)] * step[i]; }
    step[row] = rest / lower[place(row, row)];
  }
  return step;
}

struct Twist { angles: vec3f, shift: vec3f }

fn twist_dot(a: Twist, b: Twist) -> f32 { return RADIUS * RADIUS * dot(a.angles, b.angles) + dot(a.shift, b.shift); }

fn with_momentum(step: Twist, last: Twist) -> Twist {
  let along = twist_dot(step, last);
  let before = twist_dot(last, last);
  let is_steady = (along > SAME_WAY * sqrt(twist_dot(step, step)) * sqrt(before)) & (along > SLOWING * before);
  let kept = select(0.0, MOMENTUM, is_steady);
  return Twist(step.angles + kept * last.angles, step.shift + kept * last.shift);
}

// It also stores the step.
fn stepped(old: Track, at: u32) -> Track {
  var track = old;
  if summed(WEIGHT) < LEAST_WEIGHT {
    track.state = LOST;
    return track;
  }
  let solved = solve();
  let step = with_momentum(
    Twist(vec3(solved[0], solved[1], solved[2]), vec3(solved[3], solved[4], solved[5])),
    Twist(bitcast<vec3f>(tracks[at + LAST_STEP].xyz), bitcast<vec3f>(tracks[at + LAST_STEP + 1u].xyz)));
  let way = RADIUS * length(step.angles) + length(step.shift);
  let share = 1.0 / max(1.0, max(way / (2.0 * (old.scale + params.level.spacing)), length(step.angles) / MOST_ANGLE));
  tracks[at + LAST_STEP] = vec4(bitcast<vec3u>(share * step.angles), 0u);
  tracks[at + LAST_STEP + 1u] = vec4(bitcast<vec3u>(share * step.shift), 0u);

  let half = 0.5 * share * step.angles;
  let velocity = share * (cross(step.angles, old.shift) + step.shift);
  track.shift += (velocity + cross(half, velocity) + half * dot(half, velocity)) / (1.0 + dot(half, half));
  track.turn = normalize(old.turn + vec4(half * old.turn.w + cross(half, old.turn.xyz), -dot(half, old.turn.xyz)));

  let by_residuals = RESIDUALS_IN_SCALE * summed(RESIDUALS) / summed(WEIGHT);
  let wanted = max(max(by_residuals, 2.0 * way), max(FASTEST_FALL * old.scale, params.level.least_scale));
  track.scale = min(old.scale, wanted);
  track.steps++;
  if (way < params.level.tolerance * old.scale) & (wanted > 0.9 * old.scale) { track.state = SETTLED; }
  return track;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = group_index(group);
  let old = load_track(index);
  for (var part = me; part < groups_per_track(); part += THREADS) {
    #unroll
    for (var i = 0u; i < SUMS_SIZE; i++) {
      sums[i] += partial[SUMS_SIZE * (index * groups_per_track() + part) + i];
    }
  }
  add_up(me);
  if me < SUMS_SIZE { totals[me] = total(me); }
  workgroupBarrier();
  storageBarrier();
  if old.state != RUNNING { return; }
  if me < SUMS_SIZE { tracks[TRACK_SIZE * index + SUMS + me] = bitcast<vec4u>(totals[me]); }
  if (me == 0u) & (params.takes_step != 0u) {
    let track = stepped(old, TRACK_SIZE * index);
    tracks[TRACK_SIZE * index] = bitcast<vec4u>(track.turn);
    tracks[TRACK_SIZE * index + 1u] = bitcast<vec4u>(vec4(track.shift, track.scale));
    tracks[TRACK_SIZE * index + 2u] = vec4(track.term, track.state, track.steps, 0u);
  }
}
