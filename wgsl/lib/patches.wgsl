// A patch is the piece of a surface in one cell: what lies both in a slab and in a box. Places are relative to the
// cell's centre, in cells. internal/trace/visibility/patch.go explains the numbers.

struct Patch {
  normal: vec3f,
  offset: f32,
  thickness: f32, // half that of the slab
  clearance: f32,
  low: vec3f,
  high: vec3f,
}

// The second word has the clearance, which is never 0.
fn is_patch(words: vec4u) -> bool { return words.y != 0u; }

// The words of no patch unpack to a box of one point.
fn has_volume(p: Patch) -> bool { return all(p.low <= p.high) & (p.clearance > 0.0); }

fn join_bytes(bytes: vec3f) -> u32 { return u32(bytes.x) | (u32(bytes.y) << 8u) | (u32(bytes.z) << 16u); }
fn split_bytes(word: u32) -> vec3f { return vec3f((vec3(word) >> vec3(0u, 8u, 16u)) & vec3(255u)); }

// A box has 250 steps across the cell, and reaches a few past it.
fn pack_patch(p: Patch) -> vec4u {
  let low = clamp(floor(p.low * 250.0 + 127.0), vec3(1.0), vec3(255.0));
  let high = clamp(ceil(p.high * 250.0 + 128.0), vec3(0.0), vec3(254.0));
  let normal = vec3u(p.normal * 511.0 + 511.5);
  return vec4(
    join_bytes(low),
    join_bytes(high) | (u32(ceil(p.clearance * 256.0)) << 24u),
    normal.x | (normal.y << 10u) | (normal.z << 20u),
    u32(p.offset * 16384.0 + 32768.5) | (u32(p.thickness * 16384.0) << 16u));
}

fn unpack_patch(words: vec4u) -> Patch {
  let normal = vec3f((vec3(words.z) >> vec3(0u, 10u, 20u)) & vec3(1023u));
  return Patch(
    (normal - 511.0) / 511.0,
    (f32(words.w & 0xffffu) - 32768.0) / 16384.0,
    f32(words.w >> 16u) / 16384.0,
    f32(words.y >> 24u) / 256.0,
    (split_bytes(words.x) - 127.5) / 250.0,
    (split_bytes(words.y) - 127.5) / 250.0);
}
