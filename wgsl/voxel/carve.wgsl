// Marks the voxels of which a view keeps any corner. Each corner is projected into the image, whose four nearest pixels
// are blended. A silhouette keeps it if that value is above 0, and a depth map if it also lies no nearer than that.
#include lib/launch.wgsl

struct Params {
  // Rows that take (corner - anchor, 1) to (u z, v z, z), where z is in voxels.
  projection: array<vec4f, 3>,
  anchor: vec3i,
  count: u32,
  width: u32,
  height: u32,
  // Takes z to the image's units. It is 0 for a silhouette.
  depth_unit: f32,
  keep_outside: u32,
  // If set, a pixel below 0 is a hole, which keeps the corner, and one of 0 has no part in a blend with surfaces.
  marks_holes: u32,
}

var<storage, read> cells: array<i32>;
var<storage, read> pixels: array<f32>;
var<storage, read_write> marks: array<u32>;

// The value, 1 for a surface and 1 for a hole.
fn pixel(x: u32, y: u32) -> vec3f {
  let value = pixels[y * params.width + x];
  return vec3(value, f32(value > 0.0), f32(value < 0.0));
}

fn along_row(y: u32, left: u32, right: u32, share: f32) -> vec3f {
  return pixel(left, y) * (1.0 - share) + pixel(right, y) * share;
}

fn keeps(corner: vec3i) -> bool {
  let c = vec4(vec3f(corner - params.anchor), 1.0);
  let p = vec2(dot(params.projection[0], c), dot(params.projection[1], c));
  let z = dot(params.projection[2], c);
  let last = vec2(params.width, params.height) - 1u;
  if !(z > 0.0 && all(p >= vec2f()) && all(p <= vec2f(last) * z)) { return params.keep_outside != 0u; }
  let place = p / z;
  let low = min(vec2u(place), last);
  let high = min(low + 1u, last);
  let share = saturate(place - vec2f(low));
  let blend = along_row(low.y, low.x, high.x, share.x) * (1.0 - share.y) + along_row(high.y, low.x, high.x, share.x) * share.y;
  let marks_holes = params.marks_holes != 0u;
  if marks_holes && blend.z > 0.0 { return true; }
  let surface = select(1.0, blend.y, marks_holes);
  return blend.x > 0.0 && (params.depth_unit == 0.0 || z * params.depth_unit * surface >= blend.x);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let cell = vec3(cells[3u * row], cells[3u * row + 1u], cells[3u * row + 2u]);
  var kept = false;
  for (var corner = 0; corner < 8 && !kept; corner++) {
    kept = keeps(cell + vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u));
  }
  marks[row] = u32(kept);
}
