// Sums the few guides of each patch, as the type `patch` of internal/spatial/normals/vote.go has it, and labels them with
// the patch's number in place of its root.
#include lib/guides.wgsl
#include lib/point_offsets.wgsl

struct Params { count: u32 }

var<storage, read> guides: array<vec2u>;
var<storage, read> starts: array<u32>;
var<storage, read> members: array<u32>;
var<storage, read_write> labels: array<u32>;
var<storage, read_write> sums: array<vec4u>;
var<storage, read_write> sizes: array<u32>;
var<storage, read_write> components: array<u32>;

const MOST_SHARE = 8.0;

// Halves the exponent first, since float32 may not hold the square.
fn reach_of(guide: Guide) -> f32 {
  let exponent = i32(guide.reach >> 20u) - 1023;
  let rest = f32(((guide.reach & 0xfffffu) | 0x100000u) << u32(exponent & 1)) * 0x1p-20f;
  return ldexp(sqrt(rest), clamp(exponent >> 1u, -120, 120));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let number = thread_index(id);
  if number >= params.count { return; }
  let root = labels[members[starts[number]]] / 2u;
  let place = exact_point(root);
  let reach = reach_of(guide_of(guides[root]));
  var normals = vec3(0.0);
  var offsets = vec3(0.0);
  var area = 0.0;
  var flux = 0.0;
  var size = 0;
  for (var at = starts[number]; at < starts[number + 1u]; at++) {
    let row = members[at];
    let guide = guide_of(guides[row]);
    let label = 2u * number + (labels[row] & 1u);
    labels[row] = label;
    if guide.trust == 0 { continue; }
    let ratio = pinned(reach_of(guide) / reach);
    let share = min(ratio * ratio, MOST_SHARE);
    let normal = vec3f(guide.normal * side_of(label)) * (share / 128.0);
    let offset = offset_between(place, exact_point(row)) / reach;
    normals += normal;
    offsets += offset * share;
    area += share;
    flux += dot(normal, offset);
    size += guide.trust * guide.trust * guide.trust * guide.trust / 256;
  }
  sums[4u * number] = vec4(place.x, place.y);
  sums[4u * number + 1u] = vec4(place.z, bitcast<vec2u>(vec2(reach, area)));
  sums[4u * number + 2u] = bitcast<vec4u>(vec4(normals, offsets.x));
  sums[4u * number + 3u] = bitcast<vec4u>(vec4(offsets.yz, flux, 0.0));
  sizes[number] = u32(size);
  components[number] = 2u * number;
}
