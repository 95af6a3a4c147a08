// Interleaves the lowest ten bits of each component, with x in the lowest bit.
fn interleave(cell: vec3u) -> u32 {
  var v = cell & vec3(0x3ffu);
  v = (v | (v << vec3(16u))) & vec3(0x030000ffu);
  v = (v | (v << vec3(8u))) & vec3(0x0300f00fu);
  v = (v | (v << vec3(4u))) & vec3(0x030c30c3u);
  v = (v | (v << vec3(2u))) & vec3(0x09249249u);
  return v.x | (v.y << 1u) | (v.z << 2u);
}
