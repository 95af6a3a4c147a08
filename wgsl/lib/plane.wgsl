// The plane that fits a covariance best, as in internal/spatial/normals/plane.go.

const THINNEST = 1e-5;

// Returns three axes at right angles, of which the first is the given unit vector.
fn axes_around(n: vec3f) -> mat3x3f {
  let side = select(1.0, -1.0, n.z < 0.0);
  let a = -1.0 / (side + n.z);
  let b = n.x * n.y * a;
  return mat3x3(n, vec3(1.0 + side * n.x * n.x * a, side * b, -side * n.x), vec3(b, side + n.y * n.y * a, -n.y));
}

fn less_diagonal(m: mat3x3f, d: f32) -> mat3x3f {
  return mat3x3(m[0] - vec3(d, 0.0, 0.0), m[1] - vec3(0.0, d, 0.0), m[2] - vec3(0.0, 0.0, d));
}

fn longer(a: vec3f, b: vec3f) -> vec3f { return select(a, b, dot(b, b) > dot(a, a)); }

// Returns the eigenvector whose value lies farthest from the two others, with w above 0 if that is the greatest.
fn distinct_axis(covariance: mat3x3f) -> vec4f {
  let centred = less_diagonal(covariance, 1.0 / 3.0);
  let spread = sqrt((dot(centred[0], centred[0]) + dot(centred[1], centred[1]) + dot(centred[2], centred[2])) / 6.0);
  if spread < 1e-6 { return vec4(0.0, 0.0, 1.0, -1.0); }
  let scaled = centred * (1.0 / spread);
  let volume = dot(scaled[0], cross(scaled[1], scaled[2]));
  let size = abs(volume);
  var root = 1.7321 + size * (0.1620 - 0.0141 * size);
  root = (2.0 * root * root * root + size) / (3.0 * root * root - 3.0);
  root = select(root, -root, volume < 0.0);
  let m = less_diagonal(scaled, root);
  return vec4(normalize(longer(longer(cross(m[0], m[1]), cross(m[1], m[2])), cross(m[2], m[0]))), root);
}

// `width` is the variance along the middle axis, and `variation` that along the normal.
struct Plane { normal: vec3f, variation: f32, middle: vec3f, width: f32 }

// The trace is 1.
fn plane_of(covariance: mat3x3f) -> Plane {
  let distinct = distinct_axis(covariance);
  let axes = axes_around(distinct.xyz);
  let uu = dot(axes[1], covariance * axes[1]);
  let uv = dot(axes[2], covariance * axes[1]);
  let vv = dot(axes[2], covariance * axes[2]);
  let half = (uu - vv) / 2.0;
  let gap = length(vec2(half, uv));
  let turn = normalize(select(vec2(max(gap + half, 1e-18), uv), vec2(uv, max(gap - half, 1e-18)), half < 0.0));
  let wider = axes[1] * turn.x + axes[2] * turn.y;
  let narrower = cross(distinct.xyz, wider);
  let is_longest = distinct.w > 0.0;
  let normal = select(distinct.xyz, narrower, is_longest);
  return Plane(normal, max(0.0, dot(normal, covariance * normal)),
    select(narrower, wider, is_longest), (uu + vv) / 2.0 + select(-gap, gap, is_longest));
}
