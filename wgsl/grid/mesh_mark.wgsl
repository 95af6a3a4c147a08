// Marks the octants of each block that touch the block's triangle, and counts them. An octant is 2^level cells wide,
// and bit x + 2y + 4z of a mask stands for it. Vertices are in fixed point, so every test is exact.
#include lib/launch.wgsl
#include lib/wide.wgsl

struct Params { count: u32, level: u32 }

var<storage, read> vertices: array<vec2u>;
var<storage, read> triangles: array<u32>;
var<storage, read> blocks: array<u32>;
var<storage, read> owners: array<u32>;
var<storage, read_write> masks: array<u32>;
var<storage, read_write> places: array<u32>;

// The octants that hold a point p with dot(normal, p) >= offset, where the normal is x, y, z.
fn reaching_octants(x: Wide, y: Wide, z: Wide, offset: Wide) -> u32 {
  let shift = params.level + FRACTION_BITS;
  let dx = wide_shift_left(x, shift);
  let dy = wide_shift_left(y, shift);
  let dz = wide_shift_left(z, shift);
  var farthest = wide_add(wide_negate(offset), select(dx, Wide(0u), wide_is_negative(x)));
  farthest = wide_add(farthest, select(dy, Wide(0u), wide_is_negative(y)));
  farthest = wide_add(farthest, select(dz, Wide(0u), wide_is_negative(z)));
  var mask = 0u;
  for (var layer = 0u; layer < 8u; layer += 4u) {
    let behind = wide_add(farthest, dy);
    let signs = vec4(farthest.w, wide_add(farthest, dx).w, behind.w, wide_add(behind, dx).w) >> vec4(31u);
    mask |= ((signs.x | (signs.y << 1u) | (signs.z << 2u) | (signs.w << 3u)) ^ 15u) << layer;
    farthest = wide_add(farthest, dz);
  }
  return mask;
}

// A triangle's corners from a block's lowest corner: x, y and z of each in turn.
var<private> corners: array<U64, 9>;

// The separating axes of a box and a triangle, as half-spaces that the box must reach: the triangle's bounds, the
// inner side of each edge as seen along each axis, and both sides of its plane.
fn touched_octants(block: u32) -> u32 {
  var mask = 0xffu;
  for (var axis = 0u; axis < 3u; axis++) {
    let low = u64_shift_left(wide_from(U64(0u, blocks[3u * block + axis])).yz, FRACTION_BITS);
    var reaches_upper = false;
    for (var i = 0u; i < 3u; i++) {
      let vertex = triangles[3u * owners[block] + i];
      let offset = u64_sub(vertices[3u * vertex + axis], low);
      corners[3u * i + axis] = offset;
      reaches_upper |= offset.y < 0x80000000u && !u64_is_zero(u64_shift_right(offset, params.level + FRACTION_BITS));
    }
    if !reaches_upper { mask &= (0x0f3355u >> (8u * axis)) & 0xffu; }
  }
  // The block touches the triangle, and no other octant can.
  if mask == 1u { return mask; }

  var normal: array<Wide, 3>;
  var offset = Wide(0u);
  for (var axis = 0u; axis < 3u; axis++) {
    let a = (axis + 1u) % 3u;
    let b = (axis + 2u) % 3u;
    let area = wide_add(
      wide_times(wide_from(u64_sub(corners[3u + a], corners[a])), u64_sub(corners[6u + b], corners[b])),
      wide_times(wide_from(u64_sub(corners[b], corners[3u + b])), u64_sub(corners[6u + a], corners[a])));
    normal[axis] = area;
    offset = wide_add(offset, wide_times(area, corners[axis]));
    for (var i = 0u; i < 9u; i += 3u) {
      let tail = select(i, (i + 3u) % 9u, wide_is_negative(area));
      let head = select((i + 3u) % 9u, i, wide_is_negative(area));
      let along_a = wide_from(u64_sub(corners[tail + b], corners[head + b]));
      let along_b = wide_from(u64_sub(corners[head + a], corners[tail + a]));
      var inward: array<Wide, 3>;
      inward[axis] = Wide(0u);
      inward[a] = along_a;
      inward[b] = along_b;
      mask &= reaching_octants(inward[0], inward[1], inward[2], wide_add(wide_times(along_a, corners[i + a]), wide_times(along_b, corners[i + b])));
    }
  }
  return mask & reaching_octants(normal[0], normal[1], normal[2], offset)
    & reaching_octants(wide_negate(normal[0]), wide_negate(normal[1]), wide_negate(normal[2]), wide_negate(offset));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let block = thread_index(id);
  if block >= params.count { return; }
  let mask = touched_octants(block);
  masks[block] = mask;
  places[block] = countOneBits(mask);
}
