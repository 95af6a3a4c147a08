// Weighs each pair by its track's term, and adds up a workgroup's.
#include lib/icp_queries.wgsl
#include lib/icp_sums.wgsl
#include lib/icp_terms.wgsl

struct Params { level: Level }

var<storage, read> matches: array<vec4u>;
var<storage, read_write> partial: array<vec4f>;

fn set_sums(pair: Pair, track: Track) {
  var information = point_to_point();
  switch track.term {
    case PLANE_TERM: { information = point_to_plane(pair); }
    case GICP_TERM: { information = generalized(pair); }
    case SHAPE_TERM: { information = shared_shape(pair); }
    default: {}
  }
  let is_between_points = (track.term == POINT_TERM) | (track.term == INLIER_TERM);
  let residual = select(abs(dot(pair.offset, pair.target_normal)), length(pair.offset), is_between_points);
  let weight = select(geman_mcclure(residual, track.scale) * trust(pair, params.level.spacing), 1.0, track.term == INLIER_TERM);

  // The columns are how the point moves as it turns about each axis.
  let p = pair.point;
  let turning = mat3x3(0.0, -p.z, p.y, p.z, 0.0, -p.x, -p.y, p.x, 0.0);
  let shifts = information * weight;
  let mixed = transpose(turning) * shifts;
  let turns = mixed * turning;
  let force = shifts * pair.offset;
  let torque = cross(p, force);
  sums = array(
    vec4(turns[0].x, turns[1].xy, turns[2].x),
    vec4(turns[2].yz, mixed[0].xy),
    vec4(mixed[0].z, shifts[0].x, mixed[1].xy),
    vec4(mixed[1].z, shifts[1].xy, mixed[2].x),
    vec4(mixed[2].yz, shifts[2].xy),
    vec4(shifts[2].z, torque),
    vec4(force, weight),
    vec4(weight * residual, weight * residual * residual, 0.0, 0.0));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) me: u32) {
  let asker = load_asker(group_index(group), me);
  let nearest = matches[2u * asker.slot];
  let target_normal = bitcast<vec3f>(matches[2u * asker.slot + 1u].xyz);
  let normal = turned(asker.track, query_vector(asker.at + params.level.width - 3u)); // unused if the queries have none
  if asker.is_active & (nearest.w != UNMATCHED) {
    set_sums(Pair(asker.point, normal, asker.point - bitcast<vec3f>(nearest.xyz), target_normal), asker.track);
  }
  add_up(me);
  if me < SUMS_SIZE { partial[SUMS_SIZE * group_index(group) + me] = total(me); }
}
