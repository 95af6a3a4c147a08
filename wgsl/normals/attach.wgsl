// Weighs each guide's links, and gives it a parent: across its strongest link to a guide that comes before it in a
// random order, if that is nearly as strong as any.
#include lib/guides.wgsl
#include lib/neighbor_points.wgsl

struct Params { count: u32 }

var<storage, read> guides: array<vec2u>;
var<storage, read> links: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read_write> weights: array<i32>;
var<storage, read_write> parents: array<u32>;

const STRAY_REACH = 3u << 20u;
const LEAST_WEIGHT = 32;

fn scrambled(row: u32) -> u32 {
  let once = (row ^ (row >> 16u)) * 0x7feb352du;
  let twice = (once ^ (once >> 15u)) * 0x846ca68bu;
  return twice ^ (twice >> 16u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = order[index];
  let own = guide_of(guides[row]);
  let place = exact_point(row);
  var parent = 2u * row;
  var chosen = 0;
  var strongest = 0;
  for (var link = ALL_LINKS * row; link < ALL_LINKS * (row + 1u); link++) {
    let other_row = select(links[link], row, links[link] == NONE);
    let other = guide_of(guides[other_row]);
    let is_stray = max(own.reach, other.reach) - min(own.reach, other.reach) > STRAY_REACH;
    let weight = select(agreement(other, exact_point(other_row), own.normal, place) * own.trust / 512, 0, is_stray | (other_row == row));
    weights[link] = weight;
    strongest = max(strongest, abs(weight));
    if abs(weight) > chosen && scrambled(other_row) < scrambled(row) {
      parent = 2u * other_row + u32(weight < 0);
      chosen = abs(weight);
    }
  }
  parents[row] = select(parent, 2u * row, (4 * chosen < 3 * strongest) | (chosen < max(LEAST_WEIGHT, own.trust * own.trust)));
}
