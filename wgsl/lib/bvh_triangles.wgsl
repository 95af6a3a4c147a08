// Reads the kernel's array `triangles`, which holds them in sorted order.
#include lib/bvh.wgsl

fn load_triangle(index: u32) -> Triangle {
  let a = triangles[3u * index];
  let b = triangles[3u * index + 1u];
  let c = triangles[3u * index + 2u];
  return Triangle(xyz(a), xyz(b), xyz(c), a.w, b.w & 0x7fffffffu, b.w > 0x7fffffffu);
}
