// The error terms and the loss. The files of the same names in internal/spatial/icp explain them.

struct Pair { point: vec3f, normal: vec3f, offset: vec3f, target_normal: vec3f }

const FLATNESS = 1e-2;

fn outer(a: vec3f, b: vec3f) -> mat3x3f { return mat3x3(a * b.x, a * b.y, a * b.z); }

fn point_to_point() -> mat3x3f { return mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0); }

fn point_to_plane(pair: Pair) -> mat3x3f { return outer(pair.target_normal, pair.target_normal); }

fn generalized(pair: Pair) -> mat3x3f {
  let along = 1.0 - FLATNESS;
  let cosine = clamp(dot(pair.normal, pair.target_normal), -1.0, 1.0);
  let sum = pair.normal + pair.target_normal;
  let difference = pair.normal - pair.target_normal;
  let shares = FLATNESS * along / 2.0 / (2.0 - along * vec2(1.0 + cosine, 1.0 - cosine));
  return point_to_point() * FLATNESS + outer(sum, sum) * shares.x + outer(difference, difference) * shares.y;
}

fn shared_shape(pair: Pair) -> mat3x3f {
  let half = pair.normal * select(0.5, -0.5, dot(pair.normal, pair.target_normal) < 0.0);
  return outer(half, pair.target_normal) + outer(pair.target_normal, half);
}

fn geman_mcclure(residual: f32, scale: f32) -> f32 {
  let share = scale * scale / (scale * scale + residual * residual);
  return share * share;
}

fn trust(pair: Pair, spacing: f32) -> f32 {
  let cosine = dot(pair.normal, pair.target_normal);
  let across = dot(pair.offset, pair.target_normal);
  let beside = max(0.0, dot(pair.offset, pair.offset) - across * across);
  return cosine * cosine * cosine * cosine * geman_mcclure(sqrt(beside), sqrt(4.0 * spacing * spacing + across * across) + 1e-6);
}
