// The guard against fast math. A compiler may regroup, fuse, distribute and factor float arithmetic, through any `let`
// and any call. A pinned value is rounded where it stands, and what uses it knows nothing of how it was made.
// That costs one integer operation a component.

// No launch has 2^31 workgroups, but the compiler cannot know that.
fn hidden_zero() -> u32 { return first_group >> 31u; }

fn pinned(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) | hidden_zero()); }
fn pinned2(a: vec2f) -> vec2f { return bitcast<vec2f>(bitcast<vec2u>(a) | vec2(hidden_zero())); }
fn pinned3(a: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(a) | vec3(hidden_zero())); }

#if NATIVE_F64
fn pinned_f64(a: f64) -> f64 { return bitcast<f64>(bitcast<u64>(a) | u64(hidden_zero())); }
#endif
