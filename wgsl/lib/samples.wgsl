// A block is 2x2x2 voxels, and keeps one point of each as a sample: its offset in the block, 9 bits an axis, plus 1.
// The greatest word wins, so the order of the points does not matter. Columns of voxels alternate as on a chessboard.
// Half of them thus keep their highest point, which finds a wall's very top. The others scramble their words, and so
// keep a random one, which shows the surface's noise.
// The eight samples are followed by the voxels' footprints, which show where a surface ends. A footprint has a bit for
// each stripe of its voxel that holds a point: 16 along x, and then 16 along y.

const SAMPLE_STEPS = 512.0;
const SAMPLE_MASK = 0x7ffffffu;
const BLOCK_WORDS = 16u;
const STRIPES = 16u;

fn keeps_highest(voxel: u32) -> bool { return ((voxel ^ (voxel >> 1u)) & 1u) != 0u; }

fn sample_of(steps: vec3u, voxel: u32) -> u32 {
  return 1u + (((steps.x | (steps.y << 9u) | (steps.z << 18u)) * select(0x4f1bbcdu, 1u, keeps_highest(voxel))) & SAMPLE_MASK);
}

fn footprint_of(steps: vec3u) -> u32 { return (1u << ((steps.x >> 4u) & 15u)) | (1u << (STRIPES + ((steps.y >> 4u) & 15u))); }

fn sample_offset(sample: u32, voxel: u32) -> vec3f {
  let packed = (sample - 1u) * select(0x81a905u, 1u, keeps_highest(voxel));
  return (vec3f((vec3(packed) >> vec3(0u, 9u, 18u)) & vec3(511u)) + 0.5) / SAMPLE_STEPS;
}

// The corner of a block that has a number from 0 to 7.
fn corner_at(number: u32) -> vec3u {
  return (vec3(number) >> vec3(0u, 1u, 2u)) & vec3(1u);
}
