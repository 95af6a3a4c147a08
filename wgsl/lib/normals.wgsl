// The kernel's array `normals`, of three floats a row.
fn normal_at(row: u32) -> vec3f { return vec3(normals[3u * row], normals[3u * row + 1u], normals[3u * row + 2u]); }
