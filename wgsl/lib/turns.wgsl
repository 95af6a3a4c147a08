// A box around long thin triangles is nearly empty unless they run along an axis. So with SLENDER, a node's boxes may
// be in axes of its own, whose z runs along its triangles.
//
// A turn mirrors space in a plane whose normal is (x, y, 1), and then in z. It is stored as x and y, in 16 bits each,
// so the turn 0 changes nothing.
#include lib/bvh.wgsl

fn mirrored(turn: u32, v: vec3f) -> vec3f {
  let normal = vec3(vec2f(bitcast<vec2i>(vec2(turn << 16u, turn)) >> vec2(16u)) * 0x1p-14f, 1.0);
  return fma(vec3(fused_dot(v, normal)), normal * pinned(-2.0 / squared(normal)), v);
}

fn in_axes(turn: u32, v: vec3f) -> vec3f { return mirrored(turn, v) * vec3(1.0, 1.0, -1.0); }
fn from_axes(turn: u32, v: vec3f) -> vec3f { return mirrored(turn, v * vec3(1.0, 1.0, -1.0)); }

// Like lines should get like turns, so they all point along a direction that few are square to.
fn turn_along(line: vec3f) -> u32 {
  const forwards = vec3(0.2311, 0.3137, 0.921);
  let size = largest(abs(line));
  if size < 1e-30 { return 0u; }
  let axis = normalize(pinned3(line / size)) * select(1.0, -1.0, dot(line, forwards) < 0.0);
  let bits = bitcast<vec2u>(vec2i(round(axis.xy / (1.0 + axis.z) * 0x1p14f)));
  return (bits.x & 0xffffu) | (bits.y << 16u);
}

// Returns the line from the middle of a triangle's shortest edge to the opposite corner.
fn long_axis(t: Triangle) -> vec3f {
  let edges = vec3(squared(t.c - t.b), squared(t.a - t.c), squared(t.b - t.a));
  if edges.x == smallest(edges) { return (t.a - t.b) + (t.a - t.c); }
  return select((t.c - t.a) + (t.c - t.b), (t.b - t.a) + (t.b - t.c), edges.y < edges.z);
}
