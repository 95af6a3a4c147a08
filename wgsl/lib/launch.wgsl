// The launcher may cut a launch into several dispatches. It declares first_group, the number of workgroups before
// this dispatch, and params, of the kernel's own type Params.
//
// Workgroup memory is NOT zeroed at the start, whatever the WGSL specification says.

const THREADS = 256u;

fn group_index(workgroup_id: vec3u) -> u32 {
  return first_group + workgroup_id.x;
}

fn thread_index(global_invocation_id: vec3u) -> u32 {
  return first_group * THREADS + global_invocation_id.x;
}
