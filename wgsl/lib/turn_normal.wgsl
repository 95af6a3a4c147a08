#include lib/normals.wgsl

// Leaves no negative zero, whatever a compiler makes of 0 - x.
fn turn_normal(row: u32) {
  let normal = normal_at(row);
  let turned = bitcast<vec3f>(select(bitcast<vec3u>(normal) ^ vec3(0x80000000u), vec3(0u), normal == vec3(0.0)));
  normals[3u * row] = turned.x;
  normals[3u * row + 1u] = turned.y;
  normals[3u * row + 2u] = turned.z;
}
